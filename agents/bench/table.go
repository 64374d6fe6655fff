package bench

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/markdown"
)

// Row is an agent at a price. Its intervals are over training seeds, or over episodes if it has one run.
type Row struct {
	Agent string  `json:"agent"`
	Price float64 `json:"price"`
	Runs  int     `json:"runs"`
	agents.Scores
	// OverClock is the net return less the clock's on the same episodes.
	OverClock *agents.Estimate `json:"over_clock,omitempty"`
	// Returns has each run's mean net return.
	Returns []float64    `json:"returns"`
	Curve   []CurvePoint `json:"curve,omitempty"`

	runs []Run
}

// Table is a sweep's result.
type Table struct {
	Task     string `json:"task"`
	Episodes int    `json:"episodes"`
	Seed     uint64 `json:"seed"`
	Rows     []Row  `json:"rows"`
}

func (r Run) price() float64 { return r.Options["cost"].(float64) }

// Tabulate groups runs, of which there must be some, by price and agent.
func Tabulate(runs []Run) *Table {
	t := &Table{Task: runs[0].Task, Episodes: len(runs[0].Totals.Return), Seed: runs[0].Seed}
	for _, run := range runs {
		i := t.find(run.Agent, run.price())
		if i < 0 {
			i, t.Rows = len(t.Rows), append(t.Rows, Row{Agent: run.Agent, Price: run.price()})
		}
		t.Rows[i].runs = append(t.Rows[i].runs, run)
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Price, b.Price) })
	for i := range t.Rows {
		row := &t.Rows[i]
		samples := row.summarise()
		if k := t.find("clock", row.Price); k >= 0 && k != i {
			clock := t.Rows[k].runs[0].Totals.Return
			if row.Runs > 1 {
				clock = slices.Repeat([]float64{stat.Mean(clock, nil)}, row.Runs)
			}
			row.OverClock = new(agents.Difference(samples.Return, clock))
		}
	}
	return t
}

func (t *Table) find(agent string, price float64) int {
	return slices.IndexFunc(t.Rows, func(r Row) bool { return r.Agent == agent && r.Price == price })
}

// summarise fills the row from its runs, and returns the samples behind its intervals.
func (r *Row) summarise() *agents.Episodes {
	samples := new(agents.Episodes)
	for _, run := range r.runs {
		samples.AddMeans(&run.Totals)
	}
	if r.Runs, r.Returns = len(r.runs), samples.Return; r.Runs == 1 {
		samples = &r.runs[0].Totals
	}
	r.Scores = samples.Scores()
	shortest := slices.MinFunc(r.runs, func(a, b Run) int { return len(a.Curve) - len(b.Curve) })
	for k := range shortest.Curve {
		var steps, returns []float64
		for _, run := range r.runs {
			steps, returns = append(steps, float64(run.Curve[k].Steps)), append(returns, run.Curve[k].Return)
		}
		r.Curve = append(r.Curve, CurvePoint{int(stat.Mean(steps, nil)), stat.Mean(returns, nil)})
	}
	return samples
}

func (t *Table) String() string {
	rows := [][]string{{"price", "agent", "runs", "net return", "task return", "looks", "over clock"}}
	for _, r := range t.Rows {
		over := ""
		if r.OverClock != nil {
			over = r.OverClock.String()
		}
		rows = append(rows, []string{fmt.Sprint(r.Price), r.Agent, fmt.Sprint(r.Runs), r.Return.String(), r.TaskReturn.String(), r.Looks.String(), over})
	}
	return fmt.Sprintf("%s, %d episodes from seed %d. The 95%% intervals are over runs, or over episodes for one run.\n\n%s",
		t.Task, t.Episodes, t.Seed, markdown.Table(rows))
}

// CSV has a column for each estimate's mean and each end of its interval.
func (t *Table) CSV() []byte {
	heading := []string{"agent", "price", "runs"}
	for _, name := range []string{"return", "task_return", "discounted_return", "cost", "looks", "over_clock"} {
		heading = append(heading, name, name+"_low", name+"_high")
	}
	records := [][]string{heading}
	for _, r := range t.Rows {
		record := []string{r.Agent, fmt.Sprint(r.Price), fmt.Sprint(r.Runs)}
		// A spreadsheet would run a name that starts like a formula.
		if strings.ContainsAny(r.Agent[:1], "=+-@\t\r") {
			record[0] = "'" + r.Agent
		}
		none := agents.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN()}
		for _, e := range []agents.Estimate{r.Return, r.TaskReturn, r.DiscountedReturn, r.Cost, r.Looks, *cmp.Or(r.OverClock, &none)} {
			for _, x := range []float64{e.Mean, e.Low, e.High} {
				record = append(record, strings.TrimSuffix(strconv.FormatFloat(x, 'g', -1, 64), "NaN"))
			}
		}
		records = append(records, record)
	}
	var content bytes.Buffer
	_ = csv.NewWriter(&content).WriteAll(records) // A buffer cannot fail.
	return content.Bytes()
}
