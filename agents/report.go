package agents

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/printed"
)

// Scores are the measures of a policy.
type Scores struct {
	Return           Estimate `json:"return"`
	TaskReturn       Estimate `json:"task_return"`
	DiscountedReturn Estimate `json:"discounted_return"`
	Cost             Estimate `json:"cost"`
	Looks            Estimate `json:"looks"`
}

// Estimates lists the scores in the order of gym.Measures.
func (s *Scores) Estimates() [len(gym.Measures)]*Estimate {
	return [...]*Estimate{&s.Return, &s.TaskReturn, &s.DiscountedReturn, &s.Cost, &s.Looks}
}

// Tally summarises an evaluation so far, so that a long one can be scored a part at a time.
type Tally struct {
	Measures [len(gym.Measures)]Summary `json:"measures"`
	// Gap is over the episodes that the optimum has played too.
	Gap Summary `json:"gap"`
}

// Add takes in more episodes.
func (t *Tally) Add(episodes *Episodes) {
	for i, column := range episodes.Columns() {
		t.Measures[i].Add(*column)
	}
}

// Episodes counts those that have been added.
func (t *Tally) Episodes() int { return t.Measures[0].Count }

// Scores estimates each measure.
func (t *Tally) Scores() (s Scores) {
	for i, estimate := range s.Estimates() {
		*estimate = t.Measures[i].Estimate()
	}
	return s
}

// Scores estimates each measure over the episodes.
func (e *Episodes) Scores() Scores {
	var t Tally
	t.Add(e)
	return t.Scores()
}

// Optimum is what a solver says of the environment that was played.
type Optimum struct {
	// Objective is the solver's, and Question says in words what Value is of.
	Objective string `json:"objective"`
	Question  string `json:"question"`
	// Value is that of the best policy found. No policy's exceeds UpperBound; Optimal is true where the two meet.
	Value      float64 `json:"value"`
	UpperBound float64 `json:"upper_bound"`
	Optimal    bool    `json:"optimal"`
	// Gap is that policy's discounted return less the agent's, on the same episodes.
	Gap Estimate `json:"gap"`
}

// Report is the result of an evaluation.
type Report struct {
	Task string `json:"task"`
	// Title heads the report: the task's id, or its model's file.
	Title    string `json:"-"`
	Agent    string `json:"agent"`
	Episodes int    `json:"episodes"`
	Seed     uint64 `json:"seed"`
	// Objective names the measure by which policies are compared.
	Objective string `json:"objective"`
	Scores
	// A tabular task has an Optimum, or else the reason why not.
	Optimum   *Optimum `json:"optimum,omitempty"`
	NoOptimum string   `json:"no_optimum,omitempty"`
}

func (r *Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s on %s: %d episodes from seed %d, with 95%% intervals\n\n", printed.Name(r.Agent), r.Title, r.Episodes, r.Seed)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "discounted return\t%s, the objective\n", r.DiscountedReturn)
	fmt.Fprintf(table, "net return\t%s\ntask return\t%s\ncost\t%s\nlooks\t%s\n", r.Return, r.TaskReturn, r.Cost, r.Looks)
	if o := r.Optimum; o != nil {
		if o.Optimal {
			fmt.Fprintf(table, "optimum\t%.6g, the %s\n", o.Value, o.Question)
		} else {
			fmt.Fprintf(table, "best found\t%.6g, the %s; no policy exceeds %s\n", o.Value, o.Question, printed.AtLeast(o.UpperBound))
		}
		fmt.Fprintf(table, "gap to it\t%s in discounted return, on the same episodes\n", o.Gap)
	}
	if r.NoOptimum != "" {
		fmt.Fprintf(table, "optimum\tnot known: %s\n", r.NoOptimum)
	}
	_ = table.Flush()
	return text.String()
}
