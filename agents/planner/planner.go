// Package planner holds the model-based agents for the pendulum. Both predict between
// looks with the task's own dynamics. The planner chooses each look by its price and the
// noise; the clock is the same controller on the best fixed period.
package planner

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// Agent is the planner.
var Agent = agents.Agent{
	Name: "planner", Doc: "Predicts between looks with the pendulum's model, and plans when to look next",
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

func holds(task *gym.Task) bool { return task.Rules.Sensing == "interval" }

func longest(task *gym.Task) int {
	switch {
	case task.Sight.Direct:
		return 1
	case holds(task):
		return min(longestHold, task.Rules.MaxInterval)
	case task.Sight.MultiTick:
		return min(longestBlind, task.Rules.MaxInterval)
	}
	return longestBlind
}

// periods lists what a holder may choose: the given period, or with 0 any.
func periods(task *gym.Task, period int) (all []int) {
	for ticks := 1; ticks <= longest(task); ticks++ {
		if period == 0 || ticks == period {
			all = append(all, ticks)
		}
	}
	return all
}

func table(values []float32) agents.Tensor {
	return agents.Tensor{Shape: []int{across, along}, Values: values}
}

func list(x ...float32) agents.Tensor { return agents.Tensor{Shape: []int{len(x)}, Values: x} }

// solve makes the tables for a period, or with 0 for choosing each look.
func (s *Settings) solve(ctx context.Context, w *world, period int) (agents.Tensors, error) {
	if holds(w.task) {
		h := w.newHolder(periods(w.task, period), w.task.Rules.Cost, 1+s.Caution/8)
		_, err := h.solve(ctx, func() {})
		return agents.Tensors{"values": table(h.values), "gain": list(h.gain), "period": list(float32(period))}, err
	}
	h := w.newHolder([]int{1}, 0, s.Caution)
	// The stakes are measured on a spread that risks a fall.
	risky, stakes := cloud{w.at(middle), [2]point{{w.grid[0].half / 50, w.grid[1].half / 25}}}, []float32{0}
	controls, err := h.solve(ctx, func() { stakes = append(stakes, w.change(h.values, risky, fine)) })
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
		err = p.solve(ctx, longest(w.task))
	}
	return agents.Tensors{
		"values": table(p.values), "controls": table(p.controls), "toll": table(p.toll), "regret": table(p.regret),
		"stakes": list(p.stakes...), "ending": list(p.ending...), "gain": list(p.rate), "period": list(float32(period)),
	}, err
}

// Train implements agents.Trainer.
func (s *Settings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	w, err := newWorld(run.Task)
	if err != nil {
		return nil, err
	}
	return s.solve(ctx, w, 0)
}

// decider returns the controls up to the next look, given the state and the ticks that the episode has left.
type decider func(controls []float32, state point, left int) []float32

// Policy implements agents.Trainer.
func (s *Settings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	w, failure := newWorld(task)
	take := func(name string, shape ...int) []float32 {
		values, err := tensors.Take(name, shape...)
		failure = cmp.Or(failure, err)
		return values
	}
	values, gain, stored := take("values", across, along), take("gain", 1), take("period", 1)
	p := &pilot{world: w, values: values}
	if !holds(task) {
		p.controls, p.toll, p.regret = take("controls", across, along), take("toll", across, along), take("regret", across, along)
		p.stakes, p.ending = take("stakes", endgame+1), take("ending", endgame+1)
	}
	if failure != nil {
		return nil, failure
	}
	period := int(stored[0])
	if period < 0 || period > longest(task) {
		return nil, errors.New("the policy's period is out of range")
	}
	if p.rate = gain[0]; !holds(task) {
		return w.play(func() decider {
			f := w.newForecast()
			return func(controls []float32, state point, left int) []float32 {
				return p.decide(f, controls, state, period, longest(task), left)
			}
		}), nil
	}
	h := w.newHolder(periods(task, period), task.Rules.Cost, 1+s.Caution/8)
	h.values, h.gain = values, gain[0]
	h.smooth()
	return w.play(func() decider {
		b, moves := gym.NewBlock(task.World, choices), make([]move, choices*len(h.periods))
		return func(controls []float32, state point, _ int) []float32 {
			h.moves(moves, b, state)
			control, ticks, _ := h.best(moves)
			return append(controls, slices.Repeat([]float32{h.choice(control)}, ticks)...)
		}
	}), nil
}

// play turns strings of controls into the actions of any sensing. Under noise it buys exact looks or
// none: the price is linear in accuracy, and one exact look is worth more than many rough ones.
func (w *world) play(newDecider func() decider) agents.Policy {
	task := w.task
	width, observed := task.Sight.Action.Width(), task.Sight.Observation.Width()
	look, miss := float32(1), float32(-1)
	if task.Rules.Sensing == "noise" {
		look, miss = 0, 1
	}
	return func(streams []gym.Stream) agents.Actor {
		type flight struct {
			controls     []float32
			played, left int
		}
		decide, flights := newDecider(), slices.Repeat([]flight{{left: cmp.Or(task.Rules.MaxTicks, math.MaxInt)}}, len(streams))
		return func(actions, observations []float32) {
			clear(actions)
			for lane := range flights {
				f, action := &flights[lane], actions[lane*width:][:width]
				if f.left <= 0 {
					continue
				}
				if f.played == len(f.controls) {
					var state point
					w.model.Infer(state[:], observations[lane*observed:])
					f.controls, f.played = decide(f.controls[:0], state, f.left), 0
				}
				ticks := 1
				switch action[0] = f.controls[f.played]; task.Rules.Sensing {
				case "skip", "noise":
					if action[1] = miss; f.played+1 == len(f.controls) && f.left > 1 {
						action[1] = look
					}
				case "interval":
					ticks = len(f.controls)
					action[1] = float32(ticks)
				case "plan":
					ticks = copy(action[1:], f.controls)
					action[0] = float32(ticks)
				}
				f.played, f.left = f.played+ticks, f.left-ticks
			}
		}
	}
}
