package belief

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym/tabular"
)

// stretch is a control and the idle ticks after it, taken as one move. Under interval nothing is decided or learnt
// meanwhile, and beliefs are far fewer and shorter at the looks than between them.
type stretch struct {
	control int
	ticks   dp.Ticks
}

// longestStretch is 1 unless stretches are simple and their tables small. Longer waits are made of several.
func (q *question) longestStretch() dp.Ticks {
	const longest, mostCells = 32, 1 << 21
	mayEnd := slices.ContainsFunc(q.tables, func(t tabular.Table) bool { return slices.Contains(t.Ends, true) })
	if !q.task.Sight.MultiTick || q.looking.Steers || mayEnd {
		return 1
	}
	return dp.Ticks(max(1, min(longest, mostCells/len(q.tables)/len(q.starts)/len(q.starts))))
}

// follower is the control of the ticks after a decision's first, under interval.
func (q *question) follower(control int) int {
	if q.Model.Idle == tabular.NoIdle {
		return control
	}
	return q.Model.Idle
}

// weights returns the discount of a stretch's last tick, and the sum of that of all.
func (q *question) weights(ticks dp.Ticks) (last, all float64) {
	for tick := range ticks {
		last = math.Pow(q.task.Rules.Discount, float64(tick))
		all += last
	}
	return last, all
}

// table numbers a stretch's table. Its chances carry the discount of all ticks but the first.
func (t *translation) table(s stretch) int {
	if s.ticks == 1 {
		return s.control
	}
	number, known := t.stretches[s]
	if !known {
		shorter := t.table(stretch{s.control, s.ticks - 1})
		number = len(t.model.Tables)
		t.stretches[s] = number
		t.model.Tables = append(t.model.Tables, compose(&t.model.Tables[shorter], &t.tables[t.follower(s.control)], t.model.Discount))
	}
	return number
}

func compose(first, then *tabular.Table, discount float64) tabular.Table {
	both := tabular.Table{First: []int32{0}, Reward: slices.Clone(first.Reward)}
	row := make([]float64, len(first.Reward))
	for state := range row {
		for k := first.First[state]; k < first.First[state+1]; k++ {
			between, weight := first.Next[k], discount*first.Chance[k]
			both.Reward[state] += weight * then.Reward[between]
			for j := then.First[between]; j < then.First[between+1]; j++ {
				row[then.Next[j]] += weight * then.Chance[j]
			}
		}
		for next, chance := range row {
			if chance > 0 {
				both.Next = append(both.Next, int32(next))
				both.Chance = append(both.Chance, chance)
			}
		}
		both.First = append(both.First, int32(len(both.Next)))
		clear(row)
	}
	return both
}
