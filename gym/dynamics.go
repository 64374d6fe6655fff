package gym

import "github.com/peekgym/peekgym/internal/rng"

type (
	// Generator is NumPy's default generator. Start states draw from it, as Gymnasium's do.
	Generator = rng.PCG
	// Stream is a lane's source of process or sensor noise.
	Stream = rng.Stream
)

// Dynamics is the fast kind of [World]: its whole state is in the engine's columns.
// Many threads and environments call one value at once.
type Dynamics interface {
	Describe() Description
	Starter
	// Tick advances every lane of the block, and sets its reward. It sets Terminated
	// only where an episode ends. It may be given a lane that has just ended, whose
	// outcome is then dropped.
	Tick(b *Block)
	// Observe fills a column for each field of the observation.
	Observe(dst [][]float64, state State)
}

// Starter draws the first state of an episode, one value for each variable.
type Starter interface {
	Start(state []float64, random *Generator)
}

// StartOptions is for dynamics whose reset takes options.
type StartOptions interface {
	// Starter returns a pointer to a struct of options at their defaults, tagged as a [Config] is.
	Starter() Starter
}

// Model is for dynamics that an agent can plan with.
type Model interface {
	Dynamics
	// Calm returns the same dynamics without process noise.
	Calm() Dynamics
	// Infer recovers the state from an exact observation.
	Infer(state []float64, observation []float32)
}

// Description is what the engine needs to know of some dynamics.
type Description struct {
	State []Variable
	// Hidden is how many of the last variables no look shows. Observe is given only the others.
	Hidden int
	// Signal means that the others are a signal, which comes free after each tick, so that there are no looks to buy.
	Signal bool
	// Instruments, if there are any, are the sensors of sensing=select.
	Instruments []Instrument
	Control     Space
	// Observation is the space of exact observations. Under noise, a field
	// that bears a variable's name is widened by that variable's noise.
	Observation Space
	// Idle is the control between looks under interval sensing. If nil, the chosen one is held.
	Idle []float32
	// Restricted means that some controls are available only in some states, and that another runs in their place elsewhere.
	// IdleRestricted means that the idle control is among them.
	Restricted, IdleRestricted bool
	// Sensing, Discount and MaxTicks are the defaults of those rules. An empty Sensing means full, and a Discount of 0 means 1.
	Sensing  string
	Discount float64
	MaxTicks int
}

// Variable is one column of the state.
type Variable struct {
	Name string
	// Part, if set, names a group of variables that options may treat as one.
	Part string
	// Noise is the largest error of a noisy look. If it is infinite, the option noise_scale must give one.
	Noise float64
	// Label means that its values are names and not amounts, so that no noise can be added.
	Label bool
	// Count, if above 0, means that its values are the whole numbers below it.
	Count int
	// Low and High bound it, for a [Model]. If it Wraps, they are the same point.
	Low, High float64
	Wraps     bool
}

// State holds a column for each variable, with an entry for each lane.
type State [][]float64

// BlockSize is the most lanes that dynamics get at once: their columns stay in cache.
const BlockSize = 256

// Block is a run of lanes. All its columns have the same length.
type Block struct {
	State State
	// Control has a column for each field, within its bounds.
	Control    [][]float32
	Noise      []Stream
	Reward     []float64
	Terminated []bool
	// Truncated is for a [World] with a time limit of its own. Dynamics leave it alone.
	Truncated []bool
	// Scratch is free for use during a call.
	Scratch [2][]float64
}

// NewBlock allocates a block, for callers that run dynamics as a model.
func NewBlock(d Description, lanes int) *Block {
	return &Block{
		State: columns[float64](len(d.State), lanes), Control: columns[float32](d.Control.Width(), lanes),
		Noise: make([]Stream, lanes), Reward: make([]float64, lanes), Terminated: make([]bool, lanes), Truncated: make([]bool, lanes),
		Scratch: [2][]float64(columns[float64](2, lanes)),
	}
}

// Resize sets the number of lanes, up to that which the block was made for.
func (b *Block) Resize(lanes int) {
	window(b.State, b.State, 0, lanes)
	window(b.Control, b.Control, 0, lanes)
	window(b.Scratch[:], b.Scratch[:], 0, lanes)
	b.Noise = b.Noise[:lanes]
	b.Reward = b.Reward[:lanes]
	b.Terminated = b.Terminated[:lanes]
	b.Truncated = b.Truncated[:lanes]
}

func columns[T any](count, lanes int) [][]T {
	all, values := make([][]T, count), make([]T, count*lanes)
	for i := range all {
		all[i] = values[i*lanes : (i+1)*lanes : (i+1)*lanes]
	}
	return all
}

// window points each column of dst at the lanes from and up to to of src's.
func window[T any](dst, src [][]T, from, to int) {
	for i := range dst {
		dst[i] = src[i][from:to]
	}
}
