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

// Gymnasium's autoreset modes, and one more.
const (
	// NextStep spends the lane's next step on a reset, ignoring its action.
	NextStep Autoreset = "next_step"
	// SameStep resets the lane at once, and reports its last observation apart.
	SameStep Autoreset = "same_step"
	// Disabled refuses to step until the caller has reset the lane.
	Disabled Autoreset = "disabled"
	// Once, for a world that is outside, lets the lane rest until the caller resets it. Its results are zeros meanwhile.
	Once Autoreset = "once"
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
	// Samples has each step also report the seen state, at its full precision.
	Samples bool `json:"samples,omitempty"`
}

// Spec describes an environment to its user.
type Spec struct {
	Task string `json:"task"`
	Batch
	Rules       Rules `json:"rules"`
	Action      Space `json:"action_space"`
	Observation Space `json:"observation_space"`
	// Variables is the width of a state.
	Variables int `json:"variables"`
	// Priced is true unless every tick is seen for free: steps then report TaskReward, Cost and Looked.
	Priced bool `json:"priced"`
	// MultiTick is true where a decision may take several ticks: steps then report Ticks and Discount.
	MultiTick bool `json:"multi_tick"`
	// Sensors names those that the agent chooses among, if it does: steps then report Bought.
	Sensors []string `json:"sensors,omitempty"`
	// Arrivals is true where a look that was paid for may come late, or never: steps then report Arrived.
	Arrivals bool `json:"arrivals,omitempty"`
	// Noisy is true where a sample may differ from every truth, and lie outside the world's own space.
	Noisy bool `json:"noisy,omitempty"`
	// Delay is the ticks that a sample takes to arrive.
	Delay int `json:"delay,omitempty"`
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
