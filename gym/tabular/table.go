package tabular

import (
	"cmp"
	"slices"
	"sync"
)

// Table is one action's outcomes in compressed rows, as SciPy keeps a matrix. Those of state s lie from First[s] up to First[s+1].
type Table struct {
	First, Next []int32
	Chance      []float64
	// Reward is the expected reward, by state.
	Reward []float64
	// Paid, unless nil, has each outcome's own reward. Ends, unless nil, marks those that end the episode.
	Paid []float64
	Ends []bool
}

// FromTables builds a model that keeps the given tables, one for each action. Their rows must sum to 1, and hold no chance of 0.
// A solver reads them as they are, and what the sampler needs is made when it is first asked for.
func FromTables(header Header, tables []Table) *Model {
	m := &Model{Header: header, tables: tables, listing: new(sync.Once)}
	if m.mayEnd() {
		m.findEntered()
	}
	return m
}

// Prepare makes now what playing would, so that it can be counted.
func (m *Model) Prepare() {
	if m.listing != nil {
		m.listing.Do(func() { m.list(m.tableRow) })
	}
}

// Row is [Model.Outcomes] for a caller that wants only a few: it spares a model of tables the listing of them all.
func (m *Model) Row(state, action int) []Outcome {
	if m.tables == nil {
		return m.Outcomes(state, action)
	}
	return m.tableRow(state, m.StandIn(state, action))
}

func (m *Model) tableRow(state, action int) []Outcome {
	t := &m.tables[action]
	row := make([]Outcome, 0, t.First[state+1]-t.First[state])
	for k := t.First[state]; k < t.First[state+1]; k++ {
		o := Outcome{Probability: t.Chance[k], Reward: t.Reward[state], Next: t.Next[k], Ends: t.Ends != nil && t.Ends[k]}
		if t.Paid != nil {
			o.Reward = t.Paid[k]
		}
		row = append(row, o)
	}
	// The order in which a matrix keeps a row must not change what a seed draws.
	slices.SortStableFunc(row, func(a, b Outcome) int { return cmp.Compare(a.Next, b.Next) })
	return row
}

// Table returns an action's outcomes. The caller must not change them.
func (m *Model) Table(action int) Table {
	if m.tables != nil && m.Unavailable == nil {
		return m.tables[action]
	}
	count := 0
	for state := range m.States {
		count += len(m.Outcomes(state, action))
	}
	t := Table{
		First: make([]int32, 1, len(m.States)+1), Next: make([]int32, 0, count), Chance: make([]float64, 0, count),
		Reward: make([]float64, len(m.States)), Paid: make([]float64, 0, count), Ends: make([]bool, 0, count),
	}
	for state := range m.States {
		for _, o := range m.Outcomes(state, action) {
			t.Next = append(t.Next, o.Next)
			t.Chance = append(t.Chance, o.Probability)
			t.Paid = append(t.Paid, o.Reward)
			t.Ends = append(t.Ends, o.Ends)
		}
		t.First = append(t.First, int32(len(t.Next)))
		t.Reward[state] = m.Reward(state, action)
	}
	return t
}

// IsPrepared reports whether the model holds all that it ever will. Nothing may prepare it meanwhile.
func (m *Model) IsPrepared() bool { return m.offsets != nil }

// mayEnd reports whether any episode can end before its time limit.
func (m *Model) mayEnd() bool {
	for i := range m.tables {
		if m.tables[i].Ends != nil {
			return true
		}
	}
	return m.tables == nil
}
