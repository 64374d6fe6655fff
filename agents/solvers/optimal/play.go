package optimal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// Pack stores a schedule as rows of "controls", of which the last is held, and their "intervals", with 0 for never.
// A row is a state's, unless the schedule changes with time: "rows" then has the row for each ticks left and state.
func Pack(schedule dp.Schedule) agents.Tensors {
	tensors, choices := agents.Tensors{}, []dp.Choice(schedule[0])
	if len(schedule) > 1 {
		var rows []float32
		choices, rows = distinct(slices.Concat(schedule...))
		tensors["rows"] = agents.Tensor{Shape: []int{len(schedule), len(schedule[0])}, Values: rows}
	}
	width := 1
	for _, choice := range choices {
		width = max(width, len(choice.Controls))
	}
	intervals, table := make([]float32, len(choices)), make([]float32, len(choices)*width)
	for row, choice := range choices {
		choice = orFirstControl(choice)
		if choice.Ticks != dp.Never {
			intervals[row] = float32(choice.Ticks)
		}
		for tick := range width {
			table[row*width+tick] = float32(choice.Control(tick))
		}
	}
	tensors["intervals"] = agents.Tensor{Shape: []int{len(choices)}, Values: intervals}
	tensors["controls"] = agents.Tensor{Shape: []int{len(choices), width}, Values: table}
	return tensors
}

var firstControl = dp.Choice{Controls: []int32{0}, Ticks: 1}

// orFirstControl gives a terminal state something to do, since an episode that has ended is still asked.
func orFirstControl(choice dp.Choice) dp.Choice {
	if choice.Ticks == 0 {
		return firstControl
	}
	return choice
}

// distinct returns each choice once, and where among those each of the given ones is.
func distinct(all []dp.Choice) (choices []dp.Choice, places []float32) {
	type key struct {
		controls string
		ticks    dp.Ticks
	}
	seen := map[key]int{}
	for _, choice := range all {
		k := key{string(vec.Bytes(choice.Controls)), choice.Ticks}
		if _, ok := seen[k]; !ok {
			seen[k] = len(choices)
			choices = append(choices, choice)
		}
		places = append(places, float32(seen[k]))
	}
	return choices, places
}

func unpackChoices(task *gym.Task, tensors agents.Tensors) ([]dp.Choice, error) {
	count := max(1, len(tensors["intervals"].Values))
	width := max(1, len(tensors["controls"].Values)/count)
	intervals, badIntervals := tensors.Take("intervals", count)
	table, badControls := tensors.Take("controls", count, width)
	if err := errors.Join(badIntervals, badControls); err != nil {
		return nil, err
	}
	longest := float32(1 << 24)
	if task.Sight.MultiTick {
		longest = float32(task.Rules.MaxInterval)
	}
	choices := make([]dp.Choice, count)
	for row, ticks := range intervals {
		if ticks < 0 || ticks > longest {
			return nil, errors.New("the policy's intervals are out of range")
		}
		choices[row].Ticks = dp.Ticks(ticks)
		if choices[row].Ticks == 0 {
			choices[row].Ticks = dp.Never
		}
		for _, control := range table[row*width:][:width] {
			choices[row].Controls = append(choices[row].Controls, int32(control))
		}
	}
	return choices, nil
}

// Play returns the policy that Pack stored, or a controller.
func Play(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	if belief.IsPacked(tensors) {
		return belief.Play(task, tensors)
	}
	choices, err := unpackChoices(task, tensors)
	if err != nil {
		return nil, err
	}
	states := task.Description.Observation.Fields[0].Count()
	if _, timed := tensors["rows"]; !timed {
		if len(choices) != states {
			return nil, fmt.Errorf("the policy covers %d states, and the task has %d", len(choices), states)
		}
		return play(task, dp.Schedule{choices})
	}
	rows, err := tensors.Take("rows", max(1, len(tensors["rows"].Values)/states), states)
	if err != nil {
		return nil, err
	}
	if slices.Min(rows) < 0 || slices.Max(rows) >= float32(len(choices)) {
		return nil, errors.New("the policy names a row that it does not have")
	}
	all := make(dp.Policy, len(rows))
	for i, row := range rows {
		all[i] = choices[int(row)]
	}
	return play(task, slices.Collect(slices.Chunk(all, states)))
}

// flight is one episode's way through a schedule.
type flight struct {
	choice dp.Choice
	// played counts the choice's ticks so far, and left the episode's to come.
	played, left int
}

func play(task *gym.Task, schedule dp.Schedule) (agents.Policy, error) {
	timing, err := task.Timing()
	if err != nil {
		return nil, err
	}
	width, observed := task.Sight.Action.Width(), task.Sight.Observation.Width()
	horizon := cmp.Or(task.Rules.MaxTicks, math.MaxInt)
	if !task.Sight.MultiTick {
		horizon = min(horizon, cmp.Or(task.Rules.MaxDecisions, math.MaxInt))
	}
	return func(streams []gym.Stream) agents.Actor {
		flights := slices.Repeat([]flight{{left: horizon}}, len(streams))
		var move gym.Move
		return func(actions, observations []float32) {
			for lane := range flights {
				f := &flights[lane]
				if f.played == 0 {
					policy := schedule[min(max(f.left, 1), len(schedule))-1]
					f.choice = orFirstControl(policy[int(observations[lane*observed])])
				}
				if task.Sight.MultiTick {
					f.whole(&move, task.Rules.MaxInterval)
				} else {
					f.tick(&move, timing.Blind)
				}
				timing.Encode(actions[lane*width:][:width], move)
			}
		}
	}, nil
}

// whole plays a choice as one decision. One that never looks again asks for more ticks than the episode has left.
func (f *flight) whole(move *gym.Move, longest int) {
	move.Ticks = min(int(f.choice.Ticks), longest)
	move.Controls = move.Controls[:0]
	for _, control := range f.choice.Controls {
		move.Controls = append(move.Controls, float32(control))
	}
	f.left -= move.Ticks
}

// tick plays a choice's next tick. The sample stands still until its last.
func (f *flight) tick(move *gym.Move, blind bool) {
	move.Controls = append(move.Controls[:0], float32(f.choice.Control(f.played)))
	f.played++
	f.left--
	move.Look = !blind || f.played == int(f.choice.Ticks)
	if move.Look {
		f.played = 0
	}
}
