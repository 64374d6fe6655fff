// Package dp finds optimal policies for tabular tasks in which looking costs something.
//
// A policy maps each seen state to a string of controls that ends in a look. Under
// full sensing a string has one control; under interval it is one control and then the
// idle action; under plan and skip it is free. Values count from a look, with no time limit.
package dp

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// The codes of this package's errors.
const (
	Unsolvable gym.Code = "unsolvable"
	TooLarge   gym.Code = "solve_too_large"
)

// maxCells bounds states times max_interval, to which a solver's memory is proportional.
const maxCells = 1 << 24

// Policy holds a string of controls for each state. A terminal state's is empty.
type Policy [][]int32

// matrix is one action's table in compressed rows, without the outcomes that end the episode.
type matrix struct {
	first, next []int32
	chance      []float64
	// reward is the expected reward, with any bonus, and ends the chance of ending.
	reward, ends []float64
}

// expect returns the mean of x over the states that follow, counting an ending as 0.
func (m *matrix) expect(state int, x []float64) float64 {
	sum := 0.0
	next := m.next[m.first[state]:m.first[state+1]]
	for k, p := range m.chance[m.first[state]:][:len(next)] {
		sum += p * x[next[k]]
	}
	return sum
}

func (m *matrix) successors(state int) []int32 { return m.next[m.first[state]:m.first[state+1]] }

// problem is a task as the solvers see it.
type problem struct {
	model                   *tabular.Model
	actions                 []matrix
	terminal                []bool
	states                  int
	discount, largestReward float64
	// A look costs startFee when its decision begins, or lookFee with its last tick.
	startFee, lookFee float64
	// longest is the most ticks between looks, and free whether a string may be any.
	longest int
	free    bool
}

func newProblem(task *gym.Task) (*problem, error) {
	model, rules := tabular.Of(task.Dynamics), task.Rules
	if model == nil {
		return nil, gym.Errorf(Unsolvable, "%s has no tables: only a task with finitely many states can be solved exactly", task.ID)
	}
	p := &problem{model: model, states: len(model.States), discount: rules.Discount, lookFee: rules.Cost, longest: rules.MaxInterval}
	switch rules.Sensing {
	case "full":
		p.longest = 1
	case "plan", "skip":
		p.free = true
	case "interval":
	default:
		return nil, gym.Errorf(Unsolvable, "no solver is known for sensing=%s", rules.Sensing)
	}
	if p.states*p.longest > maxCells {
		return nil, gym.Errorf(TooLarge, "%d states times a max_interval of %d is above the solver's limit of %d",
			p.states, p.longest, maxCells).In("max_interval")
	}
	if rules.PaysAtStart() {
		p.startFee, p.lookFee = rules.Cost, 0
	}
	for action := range model.Actions {
		p.actions = append(p.actions, newMatrix(model, action, rules.Bonus()))
		p.largestReward = max(p.largestReward, rules.Cost, largest(p.actions[action].reward))
	}
	for state := range p.states {
		p.terminal = append(p.terminal, model.Terminal(state))
	}
	return p, nil
}

func newMatrix(model *tabular.Model, action int, bonus float64) matrix {
	n := len(model.States)
	m := matrix{first: make([]int32, n+1), reward: make([]float64, n), ends: make([]float64, n)}
	for state := range n {
		m.reward[state] = model.Reward(state, action) + bonus
		for _, o := range model.Outcomes(state, action) {
			if o.Ends {
				m.ends[state] += o.Probability
			} else {
				m.next, m.chance = append(m.next, o.Next), append(m.chance, o.Probability)
			}
		}
		m.first[state+1] = int32(len(m.next))
	}
	return m
}

// follower is the action that follows a control under interval sensing.
func (p *problem) follower(control int) int {
	if p.model.Idle == tabular.NoIdle {
		return control
	}
	return p.model.Idle
}

// interval returns the string for a control and the ticks until the next look.
func (p *problem) interval(control, ticks int) []int32 {
	controls := slices.Repeat([]int32{int32(p.follower(control))}, ticks)
	controls[0] = int32(control)
	return controls
}

func (p *problem) startValue(values []float64) float64 { return floats.Dot(p.model.Starts, values) }

// tolerance is the least difference that counts among values of this size.
func (p *problem) tolerance(values []float64) float64 {
	return 1e-11*largest(values) + 1e-15*p.largestReward
}
