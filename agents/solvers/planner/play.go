package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// decider returns the controls up to the next look, given the state and the ticks that the episode has left.
type decider func(controls []float32, state point, left int) []float32

// play turns strings of controls into the actions of any sensing. Under noise it buys exact looks or
// none: the price is linear in accuracy, and one exact look is worth more than many rough ones.
func (w *world) play(newDecider func() decider) agents.Policy {
	task := w.task
	width, observed := task.Sight.Action.Width(), task.Sight.Observation.Width()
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
					f.controls = decide(f.controls[:0], state, f.left)
					f.played = 0
				}
				move := gym.Move{Controls: f.controls[f.played:], Look: f.played+1 == len(f.controls) && f.left > 1}
				ticks := 1
				if task.Sight.MultiTick {
					ticks = len(f.controls)
					move.Ticks = asked(ticks, f.left, task.Rules.MaxInterval)
				}
				w.timing.Encode(action, move)
				f.played += ticks
				f.left -= ticks
			}
		}
	}
}

// asked is the length to ask for a stretch. A look on the last tick is of no use, and one due later is never paid for.
func asked(ticks, left, longest int) int {
	if ticks == left && ticks < longest {
		return ticks + 1
	}
	return ticks
}
