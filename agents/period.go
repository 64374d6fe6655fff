package agents

import (
	"context"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/settings"
)

// Periodic is the setting that every learner has. One that does not declare it is given a [gym.Clock]'s view of the task.
type Periodic struct {
	Period *int `json:"period,omitzero" doc:"look every so many ticks, and learn only the control; 0 for never, or as seldom as is allowed" min:"0" max:"1e7"`
}

// clocked is a learner that has been given a period.
type clocked struct {
	Periodic
	learner Trainer
	clock   *gym.Clock
}

// newClocked returns a learner's trainer, with its defaults. Those suit the task's own sensing, even under a period.
func (a Agent) newClocked(task *gym.Task, period *int) (Trainer, error) {
	learner, err := a.New(task)
	if err == nil && hasPeriod(learner) {
		return learner, nil
	}
	if period == nil {
		return learner, err
	}
	clock, badPeriod := gym.NewClock(task, *period)
	if badPeriod != nil {
		return nil, badPeriod
	}
	// With less to choose, it may be able to play a task that it otherwise cannot.
	ofView, refusal := a.New(clock.View)
	if refusal != nil {
		return nil, refusal
	}
	if err != nil {
		learner = ofView
	}
	return &clocked{learner: learner, clock: clock}, nil
}

func hasPeriod(trainer Trainer) bool {
	return slices.ContainsFunc(settings.Describe(trainer), func(s gym.Setting) bool { return s.Name == "period" })
}

// holders lists the structs that hold a trainer's settings.
func (a Agent) holders(trainer Trainer) []any {
	if a.Learns {
		return []any{trainer, new(Periodic)}
	}
	return []any{trainer}
}

// Members implements settings.Group.
func (c *clocked) Members() []any { return []any{c.learner, &c.Periodic} }

// ApplyPreset implements Presets.
func (c *clocked) ApplyPreset() {
	if presets, ok := c.learner.(Presets); ok {
		presets.ApplyPreset()
	}
}

// Footprint implements Footprinter.
func (c *clocked) Footprint(*gym.Task) (bytes, policyValues int) {
	sized, ok := c.learner.(Footprinter)
	if !ok {
		return 0, 0
	}
	return sized.Footprint(c.clock.View)
}

// Train implements Trainer.
func (c *clocked) Train(ctx context.Context, run *Run) (Tensors, error) {
	run.Source = OnClock(run.Source, c.clock)
	return c.learner.Train(ctx, run)
}

// Policy implements Trainer.
func (c *clocked) Policy(_ *gym.Task, tensors Tensors) (Policy, error) {
	policy, err := c.learner.Policy(c.clock.View, tensors)
	if err != nil {
		return nil, fmt.Errorf("with period %d, %w", *c.Period, err)
	}
	return WithClock(policy, c.clock), nil
}

// WithClock plays a clock's task with a policy for its view.
func WithClock(policy Policy, clock *gym.Clock) Policy {
	task, view := &clock.Task.Sight, &clock.View.Sight
	return func(streams []gym.Stream) Actor {
		act, decisions := policy(streams), 0
		seen := make([]float32, len(streams)*view.Observation.Width())
		controls := make([]float32, len(streams)*view.Action.Width())
		return func(actions, observations []float32) {
			for lane := range streams {
				clock.Observe(rowOf(view.Observation, seen, lane), rowOf(task.Observation, observations, lane), decisions)
			}
			act(controls, seen)
			for lane := range streams {
				clock.Act(rowOf(task.Action, actions, lane), rowOf(view.Action, controls, lane), decisions)
			}
			decisions++
		}
	}
}

func rowOf(space gym.Space, rows []float32, lane int) []float32 {
	return rows[lane*space.Width():][:space.Width()]
}
