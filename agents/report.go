package agents

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/gym"
)

// Scores are the five measures of a policy.
type Scores struct {
	Return           Estimate `json:"return"`
	TaskReturn       Estimate `json:"task_return"`
	DiscountedReturn Estimate `json:"discounted_return"`
	Cost             Estimate `json:"cost"`
	Looks            Estimate `json:"looks"`
}

// Scores estimates each measure over the episodes.
func (e *Episodes) Scores() Scores {
	return Scores{EstimateOf(e.Return), EstimateOf(e.TaskReturn), EstimateOf(e.DiscountedReturn), EstimateOf(e.Cost), EstimateOf(e.Looks)}
}

// AddMeans appends one sample: the means of some episodes.
func (e *Episodes) AddMeans(of *Episodes) {
	for i, column := range e.columns() {
		*column = append(*column, stat.Mean(*of.columns()[i], nil))
	}
}

// Check says whether every measure has the same number of episodes.
func (e *Episodes) Check() error {
	for _, column := range e.columns() {
		if len(*column) != len(e.Return) || len(e.Return) == 0 {
			return gym.Errorf(gym.BadOption, "every measure must have a value for each episode")
		}
	}
	return nil
}

// Optimum is what a solver says of a task.
type Optimum struct {
	// Value is the best policy's discounted return with no time limit. No policy's exceeds UpperBound.
	Value      float64 `json:"value"`
	UpperBound float64 `json:"upper_bound"`
	// Gap is that policy's discounted return less the agent's, on the same episodes and so under the same time limit.
	Gap Estimate `json:"gap"`
}

// Report is the result of an evaluation.
type Report struct {
	Task     string `json:"task"`
	Agent    string `json:"agent"`
	Episodes int    `json:"episodes"`
	Seed     uint64 `json:"seed"`
	Scores
	Optimum *Optimum `json:"optimum,omitempty"`
}

// Report summarises an agent's episodes.
func (e *Episodes) Report(task *gym.Task, agent string) *Report {
	return &Report{Task: task.ID, Agent: agent, Episodes: len(e.Return), Seed: e.Seed, Scores: e.Scores()}
}

func (r *Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s on %s: %d episodes from seed %d, with 95%% intervals\n\n", r.Agent, r.Task, r.Episodes, r.Seed)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "net return\t%s\ntask return\t%s\ndiscounted return\t%s\ncost\t%s\nlooks\t%s\n",
		r.Return, r.TaskReturn, r.DiscountedReturn, r.Cost, r.Looks)
	if o := r.Optimum; o != nil {
		fmt.Fprintf(table, "optimum\t%.6g, discounted and with no time limit", o.Value)
		if o.UpperBound > o.Value {
			fmt.Fprintf(table, " (the best found; none exceeds %.6g)", o.UpperBound)
		}
		fmt.Fprintf(table, "\ngap to it\t%s, on the same episodes\n", o.Gap)
	}
	_ = table.Flush()
	return text.String()
}
