// Package planner holds the model-based agents for the pendulum. Both predict between
// looks with the task's own dynamics. The planner chooses each look by its price and the
// noise; the clock is the same controller on the best fixed period, and is one of the planner's choices.
package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// Agent is the planner.
var Agent = agents.Agent{
	Name: "planner", Doc: "Predicts between looks with the pendulum's model, and plans when to look next",
	Revision: "0.2.0",
	New: func(task *gym.Task) (agents.Trainer, error) {
		_, err := newWorld(task)
		return &Settings{Caution: usualCaution}, err
	},
}

// NewClock returns the trainer of the same controller on a fixed period.
func NewClock(task *gym.Task) (agents.Trainer, error) {
	_, err := newWorld(task)
	return &ClockSettings{Settings: Settings{Caution: usualCaution}}, err
}

const (
	usualCaution = 1
	// A held control cannot balance for longer than longestHold, nor a predicted one for longer than longestBlind.
	longestHold, longestBlind = 12, 256
)

// Settings are the planner's.
type Settings struct {
	Caution float64 `json:"caution" doc:"the controller is made for this many times the noise, since it will fly blind" min:"0" max:"100"`
}

// holds reports whether one control lasts from a look to the next.
func (w *world) holds() bool { return w.timing.Blind && !w.timing.Steers }

// longest is the most ticks between looks. Where the sensing allows, it is a whole episode.
func longest(task *gym.Task) int {
	episode := max(longestBlind, task.Rules.MaxTicks)
	switch {
	case task.Sight.Direct:
		return 1
	case task.Sight.MultiTick:
		return min(episode, task.Rules.MaxInterval)
	}
	return episode
}

// holderFor returns the holder for a period, or with 0 for choosing each hold.
func (w *world) holderFor(period int, caution float64, samples quadrature) *holder {
	if period > 0 {
		// With one period, the fee changes no choice.
		return w.newHolder([]int{min(period, longestBlind)}, 0, caution, samples)
	}
	var periods []int
	for ticks := 1; ticks <= min(longestHold, longest(w.task)); ticks++ {
		periods = append(periods, ticks)
	}
	return w.newHolder(periods, w.fee, caution, samples)
}

func table(values []float32) agents.Tensor {
	return agents.Tensor{Shape: []int{across, along}, Values: values}
}

func list(x ...float32) agents.Tensor { return agents.Tensor{Shape: []int{len(x)}, Values: x} }

// solveHolds makes the tables for interval.
func (s *Settings) solveHolds(ctx context.Context, w *world, period int) (agents.Tensors, error) {
	const fewestSweeps, improvements, firstPeriod = 40, 20, 4
	h, sweeps := w.holderFor(period, s.Caution, fine), improvements
	if period > 0 {
		sweeps = max(endgame/period, fewestSweeps)
	} else {
		// It starts from a clock's values. From zeros, short holds would seem to end a bad episode sooner.
		clock, err := s.solveHolds(ctx, w, min(firstPeriod, longest(w.task)))
		if err != nil {
			return nil, err
		}
		h.start(clock["values"].Values)
	}
	_, err := h.solve(ctx, sweeps, func() {})
	return agents.Tensors{"values": table(h.values), "gain": list(h.gain), "period": list(float32(period)), "fine": list(1)}, err
}

// solve makes the tables for a period, or with 0 for choosing each look.
func (s *Settings) solve(ctx context.Context, w *world, period int) (agents.Tensors, error) {
	if w.holds() {
		return s.solveHolds(ctx, w, period)
	}
	h := w.newHolder([]int{1}, 0, s.Caution, coarse)
	// The stakes are measured on a spread that risks a fall.
	risky, stakes := cloud{w.at(middle), [2]point{{w.grid[0].half / 50, w.grid[1].half / 25}}}, []float32{0}
	controls, err := h.solve(ctx, endgame, func() { stakes = append(stakes, w.change(h.values, risky, fine)) })
	if err != nil {
		return nil, err
	}
	vec.Scale(stakes, 1/min(stakes[endgame], -1e-9))
	p := &pilot{
		world: w, values: h.values, controls: controls, toll: make([]float32, nodes), regret: make([]float32, nodes),
		stakes: stakes, ending: make([]float32, endgame+1),
	}
	for node := range p.toll {
		p.toll[node] = -w.change(p.values, cloud{w.at(node), spreadOf(w.xx, w.xy, w.yy)}, fine)
	}
	if period == 0 && longest(w.task) > 1 {
		err = p.solve(ctx, min(longestBlind, longest(w.task)))
	}
	return agents.Tensors{
		"values": table(p.values), "controls": table(p.controls), "toll": table(p.toll), "regret": table(p.regret),
		"stakes": list(p.stakes...), "ending": list(p.ending...), "gain": list(p.rate), "period": list(float32(period)),
	}, err
}

// Train implements agents.Trainer. The plan rests on a grid, a linear forecast and no discount, so it is put to the test:
// unless it clearly beats the best clock in play, the policy is that clock.
func (s *Settings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	w, err := newWorld(run.Task)
	if err != nil {
		return nil, err
	}
	plan, err := s.solve(ctx, w, 0)
	if err != nil {
		return nil, err
	}
	endless := agents.CheckEvaluation(run.Task, 1, 0) != nil
	if endless || longest(run.Task) == 1 {
		return plan, nil
	}
	clock, err := s.bestClock(ctx, run, w, plan)
	if err != nil {
		return nil, err
	}
	better, err := s.beats(ctx, run, plan, clock)
	if err != nil {
		return nil, err
	}
	if better {
		return plan, nil
	}
	return clock, nil
}

// Policy implements agents.Trainer.
func (s *Settings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	w, failure := newWorld(task)
	if failure != nil {
		return nil, failure
	}
	take := func(name string, shape ...int) []float32 {
		values, err := tensors.Take(name, shape...)
		failure = cmp.Or(failure, err)
		return values
	}
	values, gain, stored := take("values", across, along), take("gain", 1), take("period", 1)
	p := &pilot{world: w, values: values}
	if !w.holds() {
		p.controls, p.toll, p.regret = take("controls", across, along), take("toll", across, along), take("regret", across, along)
		p.stakes, p.ending = take("stakes", endgame+1), take("ending", endgame+1)
	}
	if failure != nil {
		return nil, failure
	}
	if stored[0] < 0 {
		return nil, errors.New("the policy's period is out of range")
	}
	// The period may have been a whole episode, and a longer one than this.
	period := int(min(stored[0], float32(longest(task))))
	if !w.holds() {
		p.rate = gain[0]
		reach := min(longestBlind, longest(task))
		return w.play(func() decider {
			f := w.newForecast()
			return func(controls []float32, state point, left int) []float32 {
				return p.decide(f, controls, state, period, reach, left)
			}
		}), nil
	}
	caution, samples := s.Caution, fine
	if _, ok := tensors["fine"]; !ok {
		// Files without the mark were solved with coarse samples of a wider spread, and are played so.
		caution, samples = 1+s.Caution/8, coarse
	}
	h := w.holderFor(period, caution, samples)
	h.gain = gain[0]
	h.start(values)
	return w.play(func() decider {
		b, moves := gym.NewBlock(task.Description, choices), make([]move, choices*len(h.periods))
		return func(controls []float32, state point, _ int) []float32 {
			h.moves(moves, b, state)
			control, ticks, _ := h.best(moves)
			if period > 0 {
				ticks = period
			}
			return append(controls, slices.Repeat([]float32{h.choice(control)}, ticks)...)
		}
	}), nil
}
