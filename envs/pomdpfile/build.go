package pomdpfile

import (
	"math"

	"github.com/peekgym/peekgym/gym/tabular"
)

func (r *reader) build() (*tabular.Hidden, error) {
	end := r.next.line
	if err := r.beginEntries(end); err != nil {
		return nil, err
	}
	header := tabular.Header{
		States: r.states.list, Actions: r.actions.list, Starts: r.starts(),
		Idle: tabular.NoIdle, Discount: r.discount, MaxTicks: tabular.DefaultMaxTicks,
	}
	if err := r.reserve(r.states.count() * cellBytes); err != nil {
		return nil, err
	}
	var starts []cell
	for state, p := range header.Starts {
		if p > 0 {
			starts = append(starts, cell{column: int32(state), chance: p})
		}
	}
	outcomes, err := r.measure(r.transitions, len(starts))
	if err != nil {
		return nil, err
	}
	readings, err := r.measure(r.signals, len(starts))
	if err != nil {
		return nil, err
	}
	if err := tabular.Reserve(r.reserve, r.states.count(), r.actions.count(), outcomes); err != nil {
		return nil, err
	}
	moves, err := r.writeOut(r.transitions, outcomes, starts)
	if err != nil {
		return nil, err
	}
	signal, err := r.writeOut(r.signals, readings, starts)
	if err != nil {
		return nil, err
	}
	if err := r.countRewards(moves, signal); err != nil {
		return nil, err
	}
	return r.assemble(header, moves, signal), nil
}

// assemble gives each outcome its reward.
func (r *reader) assemble(header tabular.Header, moves, signal *tabular.Readings) *tabular.Hidden {
	var row []tabular.Outcome
	signalMatters := false
	model := tabular.New(header, func(state, action int) []tabular.Outcome {
		row = row[:0]
		first := action * r.states.count()
		for k := moves.First[first+state]; k < moves.First[first+state+1]; k++ {
			next := int(moves.Reading[k])
			from, to := signal.First[first+next], signal.First[first+next+1]
			paid, varies := r.rewards.expected(state, action, next, signal.Reading[from:to], signal.Chance[from:to])
			signalMatters = signalMatters || varies
			row = append(row, tabular.Outcome{Probability: moves.Chance[k], Next: int32(next), Reward: paid})
		}
		return row
	})
	if !signalMatters {
		return tabular.NewSignalled(model, signal, nil)
	}
	return tabular.NewSignalled(model, signal, r.rewards)
}

// measure returns the most cells that a table can have, and refuses one that has too many or lacks a row.
func (r *reader) measure(table *chances, starts int) (int, error) {
	total, widest := 0, 0
	for action := range int32(r.actions.count()) {
		for state := range int32(r.states.count()) {
			row := table.row(action, state)
			if row.lastLine() == 0 {
				return 0, onLine(r.next.line, "the file ends with no entry of %s for action %.60q and state %.60q",
					table.keyword, r.actions.list[action], r.states.list[state])
			}
			size := row.size(table.columns.count(), starts)
			if err := r.count(size, row.lastLine()); err != nil {
				return 0, err
			}
			total += size
			widest = max(widest, size)
		}
	}
	return total, r.reserve(widest * cellBytes)
}

// writeOut returns a table's rows, by action and then by state.
func (r *reader) writeOut(table *chances, size int, starts []cell) (*tabular.Readings, error) {
	rows := r.actions.count() * r.states.count()
	if err := r.reserve(4*rows + (4+8)*size); err != nil {
		return nil, err
	}
	out := &tabular.Readings{
		Names: table.columns.list, First: make([]int32, 1, rows+1),
		Reading: make([]int32, 0, size), Chance: make([]float64, 0, size),
	}
	var cells []cell
	for action := range int32(r.actions.count()) {
		for state := range int32(r.states.count()) {
			row := table.row(action, state)
			cells = row.writeOut(cells, state, table.columns.count(), starts)
			first := len(out.Chance)
			for _, c := range cells {
				out.Add(int(c.column), c.chance)
			}
			if sum := rescale(out.Chance[first:]); math.Abs(sum-1) > tolerance {
				return nil, onLine(row.lastLine(), "the probabilities of %s for action %.60q and state %.60q sum to %.7g, not 1",
					table.keyword, r.actions.list[action], r.states.list[state], sum)
			}
			out.EndRow()
		}
	}
	return out, nil
}

// countRewards counts one for each outcome and observation that can come together, if observations matter to rewards.
func (r *reader) countRewards(moves, signal *tabular.Readings) error {
	if r.rewards.observationLine == 0 {
		return nil
	}
	states := r.states.count()
	total := 0
	for action := range r.actions.count() {
		first := signal.First[action*states:]
		for _, next := range moves.Reading[moves.First[action*states]:moves.First[(action+1)*states]] {
			total += int(first[next+1] - first[next])
		}
	}
	return r.count(total, r.rewards.observationLine)
}
