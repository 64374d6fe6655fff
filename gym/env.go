package gym

import "math/big"

// Env is a batch of environments, in this process or on a server. A single
// environment is a batch of one. An Env serves one goroutine at a time.
type Env interface {
	Spec() Spec
	// Reset starts new episodes, and writes every lane's observation to dst.
	Reset(how Reset, dst *Result) error
	// Step makes one decision in every lane. It takes one row of fields for each.
	Step(actions []float32, dst *Result) error
	// Snapshot saves the whole state. Restore returns to one, and writes every lane's observation to dst.
	Snapshot() ([]byte, error)
	Restore(snapshot []byte, dst *Result) error
	Close() error
}

// Autoreset says what happens to a lane whose episode has ended.
type Autoreset string

// Gymnasium's autoreset modes.
const (
	// NextStep spends the lane's next step on a reset, ignoring its action.
	NextStep Autoreset = "next_step"
	// SameStep resets the lane at once, and reports its last observation apart.
	SameStep Autoreset = "same_step"
	// Disabled refuses to step until the caller has reset the lane.
	Disabled Autoreset = "disabled"
)

// MaxLanes is the largest batch.
const MaxLanes = 1 << 20

// Batch says how many copies of a task to run, and how.
type Batch struct {
	Lanes     int       `json:"lanes"`
	Autoreset Autoreset `json:"autoreset"`
	// Threads bounds the threads of a step; 0 chooses by size. Results do not depend on it.
	Threads int `json:"threads,omitempty"`
	// Totals has each step also report its episode's [Totals] so far. Such a batch cannot be saved in a snapshot.
	Totals bool `json:"totals,omitempty"`
}

// Spec describes an environment to its user.
type Spec struct {
	Task string `json:"task"`
	Batch
	Rules       Rules `json:"rules"`
	Action      Space `json:"action_space"`
	Observation Space `json:"observation_space"`
	// Priced is true unless every tick is seen for free: steps then report TaskReward, Cost and Looked.
	Priced bool `json:"priced"`
	// MultiTick is true where a decision may take several ticks: steps then report Ticks and Discount.
	MultiTick bool `json:"multi_tick"`
}

// Reset says which lanes to reset, and how. The zero value resets all, carrying on their streams.
type Reset struct {
	// Seed gives lane i the seed Seed+i.
	Seed *big.Int
	// Seeds gives each lane its own, in place of Seed; nil leaves a lane's streams as they are.
	Seeds []*big.Int
	// Mask, if given, is true for the lanes to reset.
	Mask []bool
	// Options are the dynamics' own start options. They hold for this reset only.
	Options Options
}

// Seeded resets every lane, lane i with the seed seed+i.
func Seeded(seed uint64) Reset { return Reset{Seed: new(big.Int).SetUint64(seed)} }

// Result holds a step's columns, with an entry or a row for each lane. It belongs
// to the caller. A column that the [Spec] does not call for is nil.
type Result struct {
	Observation []float32
	Reward      []float64
	Terminated  []bool
	Truncated   []bool

	// Reward is TaskReward - Cost, plus any bonus. All three are discounted to the decision's first tick.
	TaskReward []float64
	Cost       []float64
	Looked     []bool

	Ticks []int64
	// Discount is the factor for what follows this decision.
	Discount []float64

	// Stepped, in priced NextStep environments, is false where the step was spent on a reset.
	Stepped []bool
	// Final, under SameStep, holds the last observation of the lanes that ended.
	Final []float32
	// Totals, if the batch asks for them, are those of the episode that the step was part of.
	Totals Totals

	// Ended counts the lanes whose episode ended; Skipped, those that spent the step on a reset.
	Ended, Skipped int
}

// NewResult allocates the columns that an environment fills.
func NewResult(spec Spec) *Result {
	n := spec.Lanes
	r := &Result{
		Observation: make([]float32, n*spec.Observation.Width()),
		Reward:      make([]float64, n), Terminated: make([]bool, n), Truncated: make([]bool, n),
	}
	if spec.Priced {
		r.TaskReward, r.Cost, r.Looked = make([]float64, n), make([]float64, n), make([]bool, n)
	}
	if spec.MultiTick {
		r.Ticks, r.Discount = make([]int64, n), make([]float64, n)
	}
	if spec.Priced && spec.Autoreset == NextStep {
		r.Stepped = make([]bool, n)
	}
	if spec.Autoreset == SameStep {
		r.Final = make([]float32, len(r.Observation))
	}
	if spec.Totals {
		r.Totals = NewTotals(n)
	}
	return r
}

// Done reports whether the lane's episode ended with this step.
func (r *Result) Done(lane int) bool { return r.Terminated[lane] || r.Truncated[lane] }

// Outcome is a lane's decision, with what the Result leaves out filled in.
type Outcome struct {
	Reward, TaskReward, Cost, Discount float64
	Ticks                              int
	Looked                             bool
}

// Outcome reads a lane of a step's result.
func (s *Spec) Outcome(r *Result, lane int) Outcome {
	o := Outcome{Reward: r.Reward[lane], TaskReward: r.Reward[lane], Discount: s.Rules.Discount, Ticks: 1, Looked: true}
	if s.Priced {
		o.TaskReward, o.Cost, o.Looked = r.TaskReward[lane], r.Cost[lane], r.Looked[lane]
	}
	if s.MultiTick {
		o.Ticks, o.Discount = int(r.Ticks[lane]), r.Discount[lane]
	}
	return o
}
