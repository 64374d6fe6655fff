// Package tabular holds a Markov decision process as sparse tables. A [Model] is
// [gym.Dynamics], so the sampler and the solvers read the same numbers.
package tabular

import (
	"slices"
	"strconv"
	"sync"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
)

// Outcome is one way that an action can turn out.
type Outcome struct {
	Probability float64
	Reward      float64
	Next        int32
	// Ends is true if the outcome ends the episode.
	Ends bool
}

// ModelTooLarge is the code for a model above a limit of size or nesting.
const ModelTooLarge gym.Code = "model_too_large"

// NoIdle is the Idle of a model whose chosen action is held between looks.
const NoIdle = -1

// Header is all of a model but its outcomes.
type Header struct {
	States, Actions []string
	// Starts is the probability of starting in each state.
	Starts []float64
	// Idle is the action between looks under interval sensing, or NoIdle.
	Idle     int
	Discount float64
	MaxTicks int
	// Unavailable, unless nil, is true at state*len(Actions) + action where a [Header.StandIn] runs in that action's place.
	Unavailable []bool
}

// Model is a Markov decision process. It never changes.
type Model struct {
	Header
	// Row r = state*len(Actions) + action has outcomes[offsets[r]:offsets[r+1]].
	offsets  []uint32
	outcomes []Outcome
	slots    []slot
	// entered is true for the states in which an episode can be running.
	entered []bool
	// startBelow is the running sum of Starts.
	startBelow []float64

	// These are set if it was made [FromTables]. All of the above is then made by listing.
	tables  []Table
	listing *sync.Once
}

// New builds a model. For each state and action, row must give outcomes whose probabilities sum to 1.
// It is asked again for the row of a stand-in.
func New(header Header, row func(state, action int) []Outcome) *Model {
	m := &Model{Header: header}
	m.list(row)
	m.findEntered()
	return m
}

func (m *Model) list(row func(state, action int) []Outcome) {
	m.offsets = make([]uint32, 1, len(m.States)*len(m.Actions)+1)
	for state := range m.States {
		for action := range m.Actions {
			outcomes := row(state, m.StandIn(state, action))
			m.makeRoom(len(outcomes), state)
			for _, o := range outcomes {
				if o.Probability > 0 {
					m.outcomes = append(m.outcomes, o)
				}
			}
			m.offsets = append(m.offsets, uint32(len(m.outcomes)))
		}
	}
	if cap(m.outcomes) > len(m.outcomes)+len(m.outcomes)/4 {
		m.outcomes = slices.Clone(m.outcomes)
	}
	m.outcomes = slices.Clip(m.outcomes)
	m.prepareSampling()
}

// makeRoom guesses the size of the whole from the states so far. Growing by append's quarters takes five times the memory.
func (m *Model) makeRoom(more, state int) {
	needed := len(m.outcomes) + more
	if needed <= cap(m.outcomes) {
		return
	}
	whole := needed * len(m.States) / (state + 1)
	room := memory.Make[Outcome](min(whole+whole/8, 3*needed))
	m.outcomes = append(room[:0], m.outcomes...)
}

// findEntered marks the states in which an episode may find itself.
func (m *Model) findEntered() {
	m.entered = make([]bool, len(m.States))
	for state, p := range m.Starts {
		m.entered[state] = p > 0
	}
	for _, o := range m.outcomes {
		if !o.Ends {
			m.entered[o.Next] = true
		}
	}
	for _, t := range m.tables {
		for k, next := range t.Next {
			if t.Ends == nil || !t.Ends[k] {
				m.entered[next] = true
			}
		}
	}
}

// Outcomes returns what may follow an action in a state. The caller must not change it.
func (m *Model) Outcomes(state, action int) []Outcome {
	m.Prepare()
	row := state*len(m.Actions) + action
	return m.outcomes[m.offsets[row]:m.offsets[row+1]]
}

// Reward is the expected reward of an action in a state.
func (m *Model) Reward(state, action int) float64 {
	sum := 0.0
	for _, o := range m.Outcomes(state, action) {
		sum += o.Probability * o.Reward
	}
	return sum
}

// Absorb is the row of every action in a terminal state.
func Absorb(state int) []Outcome { return []Outcome{{Probability: 1, Next: int32(state), Ends: true}} }

// Terminal reports whether episodes end in a state, so that nothing is decided there.
func (m *Model) Terminal(state int) bool {
	if !m.mayEnd() {
		return false
	}
	for action := range m.Actions {
		if !slices.Equal(m.Row(state, action), Absorb(state)) {
			return false
		}
	}
	return !m.entered[state]
}

// Tables returns the model. Dynamics that embed a Model are tabular by this method.
func (m *Model) Tables() *Model { return m }

// Of returns the tables of some dynamics, or nil if they have none, or if no look shows their whole state.
func Of(dynamics gym.Dynamics) *Model {
	if tabular, ok := dynamics.(interface{ Tables() *Model }); ok {
		return tabular.Tables()
	}
	return nil
}

// Numbered returns the names "0" to "n-1".
func Numbered(n int) []string {
	// One string holds them all, which takes a large model a quarter of the time.
	digits := make([]byte, 0, n*len(strconv.Itoa(n)))
	var tens []byte
	for i := range n {
		if i%10 == 0 && i > 0 {
			tens = strconv.AppendInt(tens[:0], int64(i/10), 10)
		}
		digits = append(digits, tens...)
		digits = append(digits, '0'+byte(i%10))
	}
	all := string(digits)
	names := make([]string, n)
	length, longer := 1, 10
	for i := range names {
		if i == longer {
			length++
			longer *= 10
		}
		names[i] = all[:length]
		all = all[length:]
	}
	return names
}

// StartIn is the Starts of a model with n states that always starts in the given one.
func StartIn(state, n int) []float64 {
	starts := make([]float64, n)
	starts[state] = 1
	return starts
}

// Describe implements gym.Dynamics.
func (m *Model) Describe() gym.Description {
	d := gym.Description{
		State:   []gym.Variable{{Name: "state", Count: len(m.States)}},
		Control: gym.NewDiscrete("control", len(m.Actions)), Observation: gym.NewDiscrete("state", len(m.States)),
		Discount: m.Discount, MaxTicks: m.MaxTicks,
	}
	if m.Idle != NoIdle {
		d.Idle = []float32{float32(m.Idle)}
	}
	d.Restricted = slices.Contains(m.Unavailable, true)
	d.IdleRestricted = d.Restricted && m.Idle != NoIdle && !m.everywhere(m.Idle)
	return d
}

// Observe implements gym.Dynamics.
func (m *Model) Observe(dst [][]float64, state gym.State) { copy(dst[0], state[0]) }
