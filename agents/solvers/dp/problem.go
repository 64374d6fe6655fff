// Package dp finds optimal policies for tabular tasks in which looking costs something.
//
// A policy maps each seen state to a string of controls that ends in a look, or goes on for ever.
// Under full sensing a string has one control; under interval it is one control and then the
// idle action; under plan and skip it is free. Values count from a look.
package dp

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// The codes of this package's errors.
const (
	Unsolvable gym.Code = "unsolvable"
	TooLarge   gym.Code = "solve_too_large"
)

// matrix is one action's table in compressed rows, without the outcomes that end the episode.
type matrix struct {
	first, next []int32
	chance      []float64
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

// multiply sets dst to a factor times the mean of x in every state. It is expect, without the cost of finding each row.
func (m *matrix) multiply(dst []float64, factor float64, x []float64) {
	next, chance, k := m.next, m.chance[:len(m.next)], 0
	for state, end := range m.first[1:][:len(dst)] {
		sum := 0.0
		for ; k < int(end); k++ {
			sum += chance[k] * x[next[k]]
		}
		dst[state] = factor * sum
	}
}

func (m *matrix) successors(state int) []int32 { return m.next[m.first[state]:m.first[state+1]] }

// predecessors lists, for each state, those that lead to it.
func (m *matrix) predecessors() [][]int32 {
	all := make([][]int32, len(m.first)-1)
	for state := range all {
		for _, next := range m.successors(state) {
			all[next] = append(all[next], int32(state))
		}
	}
	return all
}

// payoff is something that adds up over the ticks of a decision.
type payoff struct {
	// By action and state: what one tick adds, and what holding the action for ever does.
	tick, held [][]float64
	// A look costs startFee when its decision begins, or lookFee with its last tick.
	startFee, lookFee float64
}

func (p payoff) fee() float64 { return p.startFee + p.lookFee }

// problem is a task, and the question asked of it, as the solvers see them.
type problem struct {
	*meter
	model    *tabular.Model
	states   int
	actions  []matrix
	discount float64
	// rewards is what is maximised, with any bonus. endings counts the chance that the episode ends.
	rewards, endings payoff
	// decides is false where episodes end, and in states that are left out.
	decides []bool
	// reachable is found on demand, since that takes a fifth as long as the quickest solves.
	reachable func() []bool
	// smallest and largest are the sizes of the rewards and the fee, leaving out 0.
	smallest, largest float64

	// free is true if a string of controls may be any.
	free bool
	// blind is true if ticks may pass with no look, and mayNeverLook if the environment puts no cap on them.
	blind, mayNeverLook bool
	// longest is the most ticks between looks, and horizon the episode's ticks. Either may be Never.
	longest, horizon Ticks
	// timeLimit is the horizon that was asked for, which may be more than Ticks can hold.
	timeLimit int
	// adviser may be nil.
	adviser Adviser
}

func newProblem(task *gym.Task) (*problem, error) {
	model, err := tabular.Exact(task.Dynamics)
	if err != nil {
		return nil, gym.Errorf(Unsolvable, "%s %v", task.Title(), err)
	}
	timing, err := task.Timing()
	if err != nil {
		return nil, gym.Errorf(Unsolvable, "the solver cannot answer for %s: %v", task.Title(), err).In(gym.AsError(err, "").Field)
	}
	if timing.Rough {
		return nil, gym.Errorf(Unsolvable, "this needs exact looks, and those of sensing=%s may be rough", task.Rules.Sensing)
	}
	return problemOf(task, model, timing), nil
}

func problemOf(task *gym.Task, model *tabular.Model, timing *gym.Timing) *problem {
	p := &problem{model: model, states: len(model.States), discount: task.Rules.Discount, free: timing.Steers, longest: Never, horizon: Never}
	p.blind = timing.Blind
	p.mayNeverLook = timing.Blind && !task.Sight.MultiTick
	if !timing.Blind {
		p.longest = 1
	}
	if task.Fees.AtStart {
		p.rewards.startFee = task.Fees.Look
	} else {
		p.rewards.lookFee = task.Fees.Look
	}
	p.decides = make([]bool, p.states)
	for state := range p.decides {
		p.decides[state] = !model.Terminal(state)
	}
	p.readTables(task.Fees.Bonus)
	actions := p.actions
	p.reachable = sync.OnceValue(func() []bool { return findReachable(model.Starts, actions) })
	return p
}

// readTables leaves the row of a state that does not decide empty.
func (p *problem) readTables(bonus float64) {
	p.actions, p.rewards.tick, p.endings.tick = nil, nil, nil
	// No action of most models ends an episode, so they share a column of zeros.
	none := make([]float64, p.states)
	everyStateDecides := !slices.Contains(p.decides, false)
	for action := range p.model.Actions {
		t := p.model.Table(action)
		m, reward, ends := matrix{t.First, t.Next, t.Chance}, t.Reward, none
		if !everyStateDecides || bonus != 0 || slices.Contains(t.Ends, true) {
			m, reward, ends = p.withoutEndings(t, bonus)
		}
		p.actions = append(p.actions, m)
		p.rewards.tick = append(p.rewards.tick, reward)
		p.endings.tick = append(p.endings.tick, ends)
	}
	smallest, largest := math.Inf(1), 0.0
	for _, amounts := range append([][]float64{{p.rewards.fee()}}, p.rewards.tick...) {
		for _, x := range amounts {
			size := math.Abs(x)
			if size > largest {
				largest = size
			}
			if size < smallest && size > 0 {
				smallest = size
			}
		}
	}
	p.smallest, p.largest = smallest, largest
	if largest == 0 {
		p.smallest, p.largest = 1, 1
	}
}

// withoutEndings returns an action's matrix, and by state its reward and its chance of ending the episode.
func (p *problem) withoutEndings(t tabular.Table, bonus float64) (m matrix, reward, ends []float64) {
	m = matrix{make([]int32, p.states+1), make([]int32, 0, len(t.Next)), make([]float64, 0, len(t.Next))}
	reward, ends = make([]float64, p.states), make([]float64, p.states)
	for state, decides := range p.decides {
		for k := t.First[state]; k < t.First[state+1] && decides; k++ {
			if t.Ends != nil && t.Ends[k] {
				ends[state] += t.Chance[k]
			} else {
				m.next = append(m.next, t.Next[k])
				m.chance = append(m.chance, t.Chance[k])
			}
		}
		// What rounding leaves of a bonus that cancels a reward would pass for the model's smallest amount.
		if sum := t.Reward[state] + bonus; decides && math.Abs(sum) > rounding*math.Abs(bonus) {
			reward[state] = sum
		}
		m.first[state+1] = int32(len(m.next))
	}
	return m, reward, ends
}

func findReachable(starts []float64, actions []matrix) []bool {
	reachable := make([]bool, len(starts))
	var found []int32
	reach := func(state int32) {
		if !reachable[state] {
			reachable[state] = true
			found = append(found, state)
		}
	}
	for state, chance := range starts {
		if chance > 0 {
			reach(int32(state))
		}
	}
	for i := 0; i < len(found) && len(found) < len(starts); i++ {
		for _, m := range actions {
			for _, next := range m.successors(int(found[i])) {
				reach(next)
			}
		}
	}
	return reachable
}

// orReachableOnly runs a solver. If that finds no finite or no exact answer, it runs
// it again without the states that no episode can reach, which may be the cause.
func orReachableOnly[T any](p *problem, task *gym.Task, solve func() (T, error)) (T, error) {
	result, err := solve()
	if err == nil || gym.AsError(err, "").Code != Unsolvable || slices.Equal(p.decides, p.reachable()) {
		return result, err
	}
	p.decides = p.reachable()
	p.readTables(task.Fees.Bonus)
	p.rewards.held = nil
	return solve()
}

// withFreeLooks is the same problem if every tick were seen for nothing. No policy can do better than its optimum.
func (p problem) withFreeLooks() *problem {
	p.rewards.startFee, p.rewards.lookFee = 0, 0
	p.longest, p.free = 1, false
	return &p
}

// follower is the action that follows a control under interval sensing.
func (p *problem) follower(control int) int {
	if p.model.Idle == tabular.NoIdle {
		return control
	}
	return p.model.Idle
}

// backup sets dst to the payoff of an action's tick, less a fee, plus the discounted mean of what comes after.
func (p *problem) backup(dst []float64, pay payoff, action int, fee float64, after []float64) {
	p.actions[action].multiply(dst, p.discount, after)
	for state, x := range pay.tick[action][:len(dst)] {
		dst[state] += x - fee
	}
}

// oneTick returns, by state and action, the value of one tick and a look.
func (p *problem) oneTick(values []float64) []float64 {
	q, column := make([]float64, p.states*len(p.actions)), make([]float64, p.states)
	for action := range p.actions {
		p.backup(column, p.rewards, action, p.rewards.lookFee, values)
		for state, x := range column {
			q[state*len(p.actions)+action] = x
		}
	}
	return q
}

// best returns the value of each state, given values by state and action that leave out the start fee.
func (p *problem) best(q []float64) []float64 {
	values := make([]float64, p.states)
	for state := range values {
		if p.decides[state] {
			values[state] = slices.Max(q[state*len(p.actions):][:len(p.actions)]) - p.rewards.startFee
		}
	}
	return values
}

func (p *problem) startValue(values []float64) float64 { return floats.Dot(p.model.Starts, values) }

func filled(n int, x float64) []float64 { return slices.Repeat([]float64{x}, n) }

func magnitudes(x []float64) []float64 {
	sizes := make([]float64, len(x))
	for i := range x {
		sizes[i] = math.Abs(x[i])
	}
	return sizes
}
