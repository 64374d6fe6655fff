package gym

import "github.com/peekgym/peekgym/internal/vec"

// Result holds a step's columns, with an entry or a row for each lane. It belongs
// to the caller. A column that [Spec.Columns] does not list is nil.
type Result struct {
	Observation []float32
	Reward      []float64
	Terminated  []bool
	Truncated   []bool

	// Reward is TaskReward - Cost, plus any bonus. All three are discounted to the decision's first tick.
	TaskReward []float64
	Cost       []float64
	// Looked is true where a look was paid for. Bought says so of each sensor, and Arrived whether its sample came.
	Looked, Bought, Arrived []bool

	Ticks []int64
	// Discount is the factor for what follows this decision.
	Discount []float64
	// CutShort is true where the episode ended before the decision had run the ticks that it asked for.
	CutShort []bool

	// Stepped, in priced NextStep environments, is false where the step was spent on a reset.
	Stepped []bool
	// Final, under SameStep, holds the last observation of the lanes that ended.
	Final []float32
	// Sample and FinalSample, if the batch asks for them, are the states from which Observation and Final were made.
	Sample, FinalSample []float64
	// Totals, if the batch asks for them, are those of the episode that the step was part of.
	Totals Totals

	// Ended counts the lanes whose episode ended; Restarted, those that spent the step on a reset.
	Ended, Restarted int
}

// NewResult allocates the columns that an environment fills.
func NewResult(spec Spec) *Result {
	r := &Result{Observation: make([]float32, spec.Lanes*spec.Observation.Width())}
	if spec.Autoreset == SameStep {
		r.Final = make([]float32, len(r.Observation))
	}
	for _, column := range spec.Columns() {
		column.Place(r, vec.Aligned(column.Size(spec.Lanes)), spec.Lanes)
	}
	return r
}

// Done reports whether the lane's episode ended with this step.
func (r *Result) Done(lane int) bool { return r.Terminated[lane] || r.Truncated[lane] }

// Outcome is a lane's decision, with what the Result leaves out filled in.
type Outcome struct {
	Reward, TaskReward, Cost, Discount float64
	Ticks                              int
	Looked, CutShort                   bool
}

// Outcome reads a lane of a step's result.
func (s *Spec) Outcome(r *Result, lane int) Outcome {
	o := Outcome{Reward: r.Reward[lane], TaskReward: r.Reward[lane], Discount: s.Rules.Discount, Ticks: 1, Looked: true}
	if s.Priced {
		o.TaskReward = r.TaskReward[lane]
		o.Cost = r.Cost[lane]
		o.Looked = r.Looked[lane]
	}
	if s.MultiTick {
		o.Ticks = int(r.Ticks[lane])
		o.Discount = r.Discount[lane]
		o.CutShort = r.CutShort[lane]
	}
	return o
}
