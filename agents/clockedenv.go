package agents

import (
	"errors"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// OnClock returns a source of the clock's view, for training.
func OnClock(source Source, clock *gym.Clock) Source {
	return Source{clock.View, func(batch gym.Batch) (gym.Env, error) {
		if batch.Autoreset != gym.SameStep {
			return nil, errors.New("under a period, lanes must begin a new episode as soon as one ends")
		}
		env, err := source.Open(batch)
		if err != nil {
			return nil, err
		}
		return &clockedEnv{
			Env: env, clock: clock, out: gym.NewResult(env.Spec()), decisions: make([]int64, batch.Lanes),
			actions: make([]float32, batch.Lanes*clock.Task.Sight.Action.Width()),
		}, nil
	}}
}

// clockedEnv is an environment of a clock's view.
type clockedEnv struct {
	gym.Env
	clock *gym.Clock
	// actions and out are the task's own.
	actions []float32
	out     *gym.Result
	// decisions counts those of each lane's episode.
	decisions []int64
}

func (e *clockedEnv) Spec() gym.Spec {
	spec, view := e.Env.Spec(), e.clock.View
	spec.Rules, spec.Action, spec.Observation = view.Rules, view.Sight.Action, view.Sight.Observation
	return spec
}

func (e *clockedEnv) Reset(how gym.Reset, dst *gym.Result) error {
	if err := e.Env.Reset(how, e.out); err != nil {
		return err
	}
	for lane := range e.decisions {
		if how.Mask == nil || how.Mask[lane] {
			e.decisions[lane] = 0
		}
	}
	e.show(dst)
	return nil
}

func (e *clockedEnv) Step(controls []float32, dst *gym.Result) error {
	task, view := e.clock.Task, e.clock.View
	for lane, decisions := range e.decisions {
		e.clock.Act(rowOf(task.Sight.Action, e.actions, lane), rowOf(view.Sight.Action, controls, lane), int(decisions))
	}
	if err := e.Env.Step(task.Flatten(e.actions), e.out); err != nil {
		return err
	}
	for lane := range e.decisions {
		e.decisions[lane]++
		if e.out.Done(lane) {
			e.observe(dst.Final, e.out.Final, lane)
			e.decisions[lane] = 0
		}
	}
	e.show(dst)
	return nil
}

// show gives dst the view's observations, and shares the other columns with it.
func (e *clockedEnv) show(dst *gym.Result) {
	observation, final := dst.Observation, dst.Final
	*dst = *e.out
	dst.Observation, dst.Final = observation, final
	for lane := range e.decisions {
		e.observe(observation, e.out.Observation, lane)
	}
}

func (e *clockedEnv) observe(dst, observations []float32, lane int) {
	task, view := &e.clock.Task.Sight, &e.clock.View.Sight
	e.clock.Observe(rowOf(view.Observation, dst, lane), rowOf(task.Observation, observations, lane), int(e.decisions[lane]))
}

func (e *clockedEnv) Snapshot() ([]byte, error) {
	snapshot, err := e.Env.Snapshot()
	if err != nil {
		return nil, err
	}
	return slices.Concat(vec.Bytes(e.decisions), snapshot), nil
}

func (e *clockedEnv) Restore(snapshot []byte, dst *gym.Result) error {
	own := vec.Bytes(e.decisions)
	if len(snapshot) < len(own) {
		return errors.New("the snapshot was not taken under a period")
	}
	if err := e.Env.Restore(snapshot[len(own):], e.out); err != nil {
		return err
	}
	copy(own, snapshot)
	e.show(dst)
	return nil
}
