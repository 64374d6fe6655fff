package render

import (
	"cmp"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/footprint"
)

const (
	// mostBelieved is the most whole states whose belief is followed.
	mostBelieved = 20_000
	// mostPending is the most moments that wait for a frame to need their belief. An episode of the usual length that nobody draws costs no filtering.
	mostPending = 1024
)

// hidesState reports whether a task has tables, and looks that need not show their whole state.
func hidesState(task *gym.Task) bool {
	tables := tabular.Sketch(task)
	if tables == nil || len(tables.Model.States) > mostBelieved {
		return false
	}
	return !tables.SeenAtReset || tables.Regimes != nil || task.Sight.Lossy || task.Sight.Action.Has(gym.RoleBeta)
}

// filterOf is nil for a task whose frames show no belief.
func filterOf(task *gym.Task) *tabular.Filter {
	if !hidesState(task) {
		return nil
	}
	filter, err := tabular.NewFilter(task)
	if err != nil {
		return nil
	}
	return filter
}

// history is a moment, and those before it whose belief nobody has asked for yet. Scenes of one episode share it.
type history struct {
	moment gym.Moment
	before *history
	// pending counts the moments back to a known belief, or more. It is 0 once this one's is set.
	pending int
	belief  tabular.Belief
}

func (h *history) add(filter *tabular.Filter, m gym.Moment) *history {
	next := &history{moment: m, before: h, pending: 1}
	if h != nil {
		next.pending += h.pending
	}
	if next.pending >= mostPending {
		next.resolve(filter)
	}
	return next
}

func (h *history) resolve(filter *tabular.Filter) tabular.Belief {
	var moments []*gym.Moment
	at := h
	for ; at != nil && at.pending > 0; at = at.before {
		moments = append(moments, &at.moment)
	}
	if at != nil {
		h.belief = at.belief
	}
	for _, m := range slices.Backward(moments) {
		h.belief = filter.Next(h.belief, *m)
	}
	h.before, h.pending = nil, 0
	return h.belief
}

// historyFootprint is the most bytes that the histories of a decision of so many ticks hold.
func historyFootprint(task *gym.Task, ticks int) int {
	pending := min(cmp.Or(task.Rules.MaxTicks, mostPending), mostPending)
	moments := (pending + ticks) * footprint.Of(&history{moment: task.BlankMoment()})
	beliefs := (1 + ticks) * footprint.Of(tabular.Whole(task.Dynamics).Starts)
	return moments + beliefs
}
