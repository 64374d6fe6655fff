package agents

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/peekgym/peekgym/gym"
)

// Estimate is a mean and its 95% interval. One sample gives no interval: its ends are NaN, and null in JSON.
type Estimate struct{ Mean, Low, High float64 }

// EstimateOf uses Student's t.
func EstimateOf(samples []float64) Estimate {
	mean, deviation := stat.MeanStdDev(samples, nil)
	half := math.NaN()
	if n := float64(len(samples)); n > 1 {
		half = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(deviation, n)
	}
	return Estimate{mean, mean - half, mean + half}
}

// Difference estimates the mean of a - b over paired samples.
func Difference(a, b []float64) Estimate {
	return EstimateOf(floats.SubTo(make([]float64, len(a)), a, b))
}

// MarshalJSON implements json.Marshaler.
func (e Estimate) MarshalJSON() ([]byte, error) {
	fields := struct {
		Mean float64  `json:"mean"`
		Low  *float64 `json:"low"`
		High *float64 `json:"high"`
	}{Mean: e.Mean}
	if !math.IsNaN(e.Low) {
		fields.Low, fields.High = &e.Low, &e.High
	}
	return json.Marshal(fields)
}

func (e Estimate) String() string {
	decimals := 4
	if size := math.Abs(e.Mean); size >= 1 {
		decimals = max(1, 3-int(math.Log10(size)))
	}
	if half := e.High - e.Mean; half > 1e-9*math.Abs(e.Mean) {
		return fmt.Sprintf("%.*f ± %.*f", decimals, e.Mean, decimals, half)
	}
	return fmt.Sprintf("%.*f", decimals, e.Mean)
}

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
