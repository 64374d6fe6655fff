package dp

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/internal/parallel"
)

const (
	// Smaller models take no time by any method.
	fewestQuickStates = 512
	// quickAim is the share of the smallest value that the error is brought to. If rounding prevents that, quickLimit will do.
	quickAim, quickLimit = 5e-11, accuracy / 100
	// The policy is improved at every so many sweeps.
	sweepsPerRound = 4
	// A part is the least work that repays waking a thread.
	partOutcomes = 1 << 15
)

// quick is modified policy iteration for a discounted model that is always seen and never ends. Where the states mix
// fast, all values soon rise alike, and MacQueen's bounds then give the limit after a few dozen sweeps, at any discount.
type quick struct {
	*problem
	// chosen has the row and reward of each state's control. A row has room for any action's, and is padded with zeros.
	chosen   matrix
	reward   []float64
	controls []int32
	// drift adds up the spans of the sweeps' changes. No other action can lead in a state until it reaches due.
	drift float64
	due   []float64

	values, next []float64
	improving    bool
	// bounds cuts the states into parts, each of which reports the range of its changes.
	bounds  []int
	changes []span
	team    *parallel.Team
}

type span struct {
	low, high float64
	_         [112]byte // Keeps threads off each other's cache lines.
}

// answerQuickly returns nil unless the method suits the model, and proves every value to eight digits or more.
func (p *problem) answerQuickly(ctx context.Context) *answer {
	ends := func(chances []float64) bool {
		return slices.ContainsFunc(chances, func(x float64) bool { return x > 0 })
	}
	suits := p.longest == 1 && p.horizon == Never && p.states >= fewestQuickStates && p.discount <= 1-1e-5
	if !suits || slices.Contains(p.decides, false) || slices.ContainsFunc(p.endings.tick, ends) {
		return nil
	}
	q := p.quick()
	if q == nil {
		return nil
	}
	doubt, proved := q.solve(ctx)
	if !proved {
		return nil
	}
	decisions := make([]decision, p.states)
	for state, control := range q.controls {
		decisions[state] = decision{control, 1}
	}
	a := &answer{schedule: Schedule{p.policyOf(decisions)}, values: q.values, bound: p.startValue(q.values), doubt: doubt}
	a.everyTick = &Clock{Period: 1, StartValue: a.bound, Schedule: a.schedule}
	a.bestClock = a.everyTick
	return a
}

// quick returns nil if the memory is refused.
func (p *problem) quick() *quick {
	first := make([]int32, p.states+1)
	room := 0
	for _, m := range p.actions {
		for state, end := range m.first[1:] {
			first[state+1] = max(first[state+1], end-m.first[state])
		}
	}
	for state := range p.states {
		room += int(first[state+1])
		first[state+1] = int32(room)
	}
	if !p.need("chosen rows", 12*room) {
		return nil
	}
	q := &quick{
		problem: p, chosen: matrix{first, make([]int32, room), make([]float64, room)},
		reward: make([]float64, p.states), controls: make([]int32, p.states), due: make([]float64, p.states),
		values: make([]float64, p.states), next: make([]float64, p.states),
	}
	parts := max(1, min(room/partOutcomes, 8*parallel.Cores()))
	for part := range parts + 1 {
		q.bounds = append(q.bounds, part*p.states/parts)
	}
	q.changes = make([]span, parts)
	q.team = parallel.NewTeam(min(parts, parallel.Cores()), func(_, part int) { q.sweepPart(part) })
	parallel.NewTeam(min(parts, parallel.Cores()), func(_, part int) { q.begin(part) }).Run(parts)
	return q
}

// begin takes the best reward in each state, which is the first sweep from zeros.
func (q *quick) begin(part int) {
	for state := q.bounds[part]; state < q.bounds[part+1]; state++ {
		best := 0
		for action, rewards := range q.rewards.tick {
			if rewards[state] > q.rewards.tick[best][state] {
				best = action
			}
		}
		q.choose(state, best)
		q.values[state] = q.reward[state]
	}
}

func (q *quick) choose(state, action int) {
	m := &q.actions[action]
	from, to := q.chosen.first[state], q.chosen.first[state+1]
	next, chance := q.chosen.next[from:to], q.chosen.chance[from:to]
	k, end := m.first[state], m.first[state+1]
	// Rows are short, so a loop is quicker than two copies.
	for i := range next {
		chance[i] = 0
		if k < end {
			next[i] = m.next[k]
			chance[i] = m.chance[k]
			k++
		}
	}
	q.controls[state] = int32(action)
	q.reward[state] = q.rewards.tick[action][state] - q.rewards.fee()
}

func (q *quick) solve(ctx context.Context) (doubt float64, proved bool) {
	reach := q.discount / (1 - q.discount)
	earlier, stalls := math.Inf(1), 0
	for ctx.Err() == nil {
		for range sweepsPerRound - 1 {
			q.sweep(false)
		}
		low, high := q.sweep(true)
		// Every optimal value, and the policy's own, lies within doubt of the latest plus shift.
		shift := reach * (low + high) / 2
		least, most := q.sizes(shift)
		doubt = reach*(high-low)/2 + rounding/8*(most+q.largest)/(1-q.discount)
		if doubt > 0.6*earlier {
			stalls++
		}
		earlier = doubt
		if doubt <= quickAim*least || stalls > 2 {
			for state := range q.values {
				q.values[state] += shift
			}
			return doubt, doubt <= quickLimit*least
		}
	}
	return 0, false
}

// sizes returns the least and the greatest magnitude of the values, once they are shifted.
func (q *quick) sizes(shift float64) (least, most float64) {
	least = math.Inf(1)
	for _, x := range q.values {
		size := math.Abs(x + shift)
		if size < least {
			least = size
		}
		if size > most {
			most = size
		}
	}
	return least, most
}

// sweep backs every value up, by the best action if improving, and returns the range of the changes.
func (q *quick) sweep(improving bool) (low, high float64) {
	q.improving = improving
	q.team.Run(len(q.changes))
	q.values, q.next = q.next, q.values
	low, high = math.Inf(1), math.Inf(-1)
	for _, change := range q.changes {
		low = min(low, change.low)
		high = max(high, change.high)
	}
	q.drift += high - low
	return low, high
}

func (q *quick) sweepPart(part int) {
	from, to := q.bounds[part], q.bounds[part+1]
	if q.improving {
		for state := from; state < to; state++ {
			if q.due[state] <= q.drift {
				q.improve(state)
			}
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	values, next, chance := q.values, q.chosen.next, q.chosen.chance[:len(q.chosen.next)]
	results, before, reward := q.next[from:to], values[from:to], q.reward[from:to]
	k, discount := int(q.chosen.first[from]), q.discount
	for i, end := range q.chosen.first[from+1:][:len(results)] {
		sum := 0.0
		for ; k < int(end); k++ {
			sum += chance[k] * values[next[k]]
		}
		results[i] = reward[i] + discount*sum
		change := results[i] - before[i]
		if change < low {
			low = change
		}
		if change > high {
			high = change
		}
	}
	q.changes[part].low, q.changes[part].high = low, high
}

// improve chooses a state's best action, and notes how far the values must drift before another could lead.
func (q *quick) improve(state int) {
	best, second, leader := math.Inf(-1), math.Inf(-1), 0
	for action := range q.actions {
		worth := q.rewards.tick[action][state] + q.discount*q.actions[action].expect(state, q.values)
		if worth > best {
			second = best
			best = worth
			leader = action
		} else if worth > second {
			second = worth
		}
	}
	q.due[state] = q.drift + (best - second)
	if int32(leader) != q.controls[state] {
		q.choose(state, leader)
	}
}
