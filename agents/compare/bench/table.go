package bench

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// Row is an agent at a price. Each interval has the error of both its training seeds and its episodes.
type Row struct {
	Agent string  `json:"agent"`
	Price float64 `json:"price"`
	Runs  int     `json:"runs"`
	// Rank is 1, plus the rows at its price that lead it in the objective by more than chance explains.
	Rank int `json:"rank"`
	agents.Scores
	// OverClock is the objective less the clock's on the same episodes.
	OverClock *agents.Estimate `json:"over_clock,omitempty"`
	// Returns has each run's mean objective.
	Returns []float64    `json:"returns"`
	Curve   []CurvePoint `json:"curve,omitempty"`

	runs []Run
}

// Table is a sweep's result.
type Table struct {
	Task string `json:"task"`
	// Title heads the table and its plots.
	Title    string `json:"-"`
	Episodes int    `json:"episodes"`
	Seed     uint64 `json:"seed"`
	// Objective names the measure of the ranks, the differences from the clock and the curves.
	Objective string `json:"objective"`
	Rows      []Row  `json:"rows"`
}

// Tabulate groups runs, of which there must be some, by price and agent.
func Tabulate(runs []Run) *Table {
	t := &Table{Task: runs[0].Task, Title: runs[0].Task, Episodes: runs[0].episodes(), Seed: runs[0].Seed, Objective: gym.Objective}
	for _, run := range runs {
		i := t.find(run.Agent, run.price())
		if i < 0 {
			i = len(t.Rows)
			t.Rows = append(t.Rows, Row{Agent: run.Agent, Price: run.price()})
		}
		t.Rows[i].runs = append(t.Rows[i].runs, run)
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Price, b.Price) })
	for i := range t.Rows {
		t.Rows[i].summarise()
	}
	for i := range t.Rows {
		row := &t.Rows[i]
		if k := t.find("clock", row.Price); k >= 0 && k != i {
			row.OverClock = new(row.lead(&t.Rows[k]))
		}
		row.Rank = 1
		for _, other := range t.Rows {
			if other.Price == row.Price && other.DiscountedReturn.Mean > row.DiscountedReturn.Mean && other.lead(row).Low > 0 {
				row.Rank++
			}
		}
	}
	return t
}

func (t *Table) find(agent string, price float64) int {
	return slices.IndexFunc(t.Rows, func(r Row) bool { return r.Agent == agent && r.Price == price })
}

func (r *Row) summarise() {
	r.Runs = len(r.runs)
	for i, estimate := range r.Estimates() {
		var samples [][]float64
		for _, run := range r.runs {
			samples = append(samples, *run.Totals.Columns()[i])
		}
		*estimate = agents.Unknown()
		if !slices.ContainsFunc(samples, func(column []float64) bool { return column == nil }) {
			*estimate = agents.EstimateOver(samples)
		}
	}
	for _, run := range r.runs {
		r.Returns = append(r.Returns, stat.Mean(run.Totals.DiscountedReturn, nil))
	}
	shortest := slices.MinFunc(r.runs, func(a, b Run) int { return len(a.Curve) - len(b.Curve) })
	for k := range shortest.Curve {
		var steps, returns []float64
		for _, run := range r.runs {
			steps = append(steps, float64(run.Curve[k].Steps))
			returns = append(returns, run.Curve[k].DiscountedReturn)
		}
		r.Curve = append(r.Curve, CurvePoint{int(stat.Mean(steps, nil)), stat.Mean(returns, nil)})
	}
}

// lead estimates the row's objective less another's, episode by episode. A single run is paired with
// every run of the other row; otherwise runs are paired in order, as far as both rows have them.
func (r *Row) lead(other *Row) agents.Estimate {
	pairs := min(r.Runs, other.Runs)
	if pairs == 1 {
		pairs = max(r.Runs, other.Runs)
	}
	var differences [][]float64
	for i := range pairs {
		ours, theirs := r.runs[i%r.Runs], other.runs[i%other.Runs]
		differences = append(differences, agents.Subtract(ours.Totals.DiscountedReturn, theirs.Totals.DiscountedReturn))
	}
	return agents.EstimateOver(differences)
}
