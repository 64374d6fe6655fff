package dp

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/vec"
)

const (
	// Smaller models take no time by any method.
	fewestQuickStates = 512
	// quickAim is the share of the smallest value that the error is brought to. If rounding prevents that, quickLimit will do.
	quickAim, quickLimit = 5e-11, accuracy / 100
	// The policy is improved at every so many sweeps.
	sweepsPerRound = 4
	// A part is the least work that repays waking a thread.
	partOutcomes = 1 << 13
	// With fewer states, only the comparing of actions is shared, and only while the policy changes.
	fewestShared = 1 << 14
	// Up to so many states, sweeping in place on one core beats sharing twice the sweeps among several.
	mostInPlace = 1 << 17
	// In the first rounds the policy changes much. That wastes sweeps, and hides how fast they converge.
	settlingRounds = 3
	// Along a band, a better policy spreads over many rounds, in which the bounds need not narrow.
	mostBandedRounds = 200
)

// quick is modified policy iteration for a discounted model that is always seen and never ends. Where the states mix
// fast, all values soon rise alike, and MacQueen's bounds then give the limit after a few dozen sweeps, at any discount.
// Where they lie along a band, elimination takes the place of the sweeps.
type quick struct {
	*problem
	// chosen has the discounted row of each state's control, and reward its reward.
	chosen   *quads
	reward   []float64
	controls []int32
	changed  atomic.Bool
	// drift adds up the spans of the changes between improvements. No other action can lead in a state until it reaches due.
	drift float64
	due   []float64

	// These are padded to whole quads. earlier has the values of the last improvement.
	values, next, earlier, zeros []float64
	// bounds cuts the states into parts, on which the team does a job.
	bounds []int
	team   *parallel.Team
	job    func(part, from, to int)
}

// answerQuickly returns nil unless the method suits the model, and proves every value to eight digits or more.
func (p *problem) answerQuickly(ctx context.Context) *answer {
	ends := func(chances []float64) bool { return floats.Sum(chances) > 0 }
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
	values := q.values[:p.states]
	a := &answer{schedule: Schedule{p.policyOf(decisions)}, values: values, bound: p.startValue(values), doubt: doubt}
	a.everyTick = &Clock{Period: 1, StartValue: a.bound, Schedule: a.schedule}
	a.bestClock = a.everyTick
	return a
}

// quick returns nil if the memory is refused.
func (p *problem) quick() *quick {
	chosen := p.quads()
	if chosen == nil {
		return nil
	}
	count := len(chosen.first) - 1
	vector := func() []float64 { return memory.Make[float64](count * vec.QuadRows) }
	q := &quick{
		problem: p, chosen: chosen, reward: vector(), controls: make([]int32, p.states), due: vector(),
		values: vector(), next: vector(), earlier: vector(), zeros: vector(),
	}
	parts := max(1, min(len(chosen.columns)*vec.QuadRows/partOutcomes, 8*parallel.Cores()))
	for part := range parts + 1 {
		q.bounds = append(q.bounds, part*count/parts*vec.QuadRows)
	}
	q.team = parallel.NewTeam(min(parts, parallel.Cores()), func(_, part int) {
		q.job(part, q.bounds[part], min(q.bounds[part+1], q.states))
	})
	q.inParts(q.begin)
	q.changed.Store(true)
	return q
}

func (q *quick) inParts(job func(part, from, to int)) {
	q.job = job
	q.team.Run(len(q.bounds) - 1)
}

// begin takes the best reward in each state, which is the first sweep from zeros.
func (q *quick) begin(_, from, to int) {
	var race vec.Race
	for ; from < to; from += vec.RaceLanes {
		count := min(vec.RaceLanes, to-from)
		race.Begin()
		for action, rewards := range q.rewards.tick {
			copy(race.Entries[:], rewards[from:to])
			race.Run(action)
		}
		for i, leader := range race.Leaders[:count] {
			q.choose(from+i, int(leader))
		}
		copy(q.values[from:], q.reward[from:][:count])
	}
}

func (q *quick) choose(state, action int) {
	q.chosen.setRow(state, &q.actions[action], q.discount)
	q.controls[state] = int32(action)
	q.reward[state] = q.rewards.tick[action][state] - q.rewards.fee()
}

func (q *quick) solve(ctx context.Context) (doubt float64, proved bool) {
	reach := q.discount / (1 - q.discount)
	earlier, stalls := math.Inf(1), 0
	band := q.banded()
	inPlace := band == nil && q.states <= mostInPlace
	for round := 0; ctx.Err() == nil; round++ {
		switch {
		case band != nil:
			band.solve(q.values, q.reward, q.chosen)
		case inPlace:
			q.sweepInPlace(round)
		default:
			for range sweepsPerRound - 1 {
				q.sweep()
			}
		}
		changed := q.improve()
		q.sweep()
		low, high := vec.Gaps(q.values[:q.states], q.next)
		// Every optimal value, and the policy's own, lies within doubt of the latest plus shift.
		shift := reach * (low + high) / 2
		most := q.greatest(shift)
		doubt = reach*(high-low)/2 + rounding/8*(most+q.largest)/(1-q.discount)
		switch {
		case band != nil && changed && round < mostBandedRounds:
		case inPlace && round > settlingRounds && doubt > 0.2*earlier:
			inPlace = false
		case doubt > 0.6*earlier:
			stalls++
		}
		earlier = doubt
		if stalls > 2 || doubt <= quickAim*most && doubt <= quickAim*q.least(shift) {
			floats.AddConst(shift, q.values)
			return doubt, doubt <= quickLimit*q.least(0)
		}
	}
	return 0, false
}

// greatest and least return the extreme magnitudes of the values, once they are shifted.
func (q *quick) greatest(shift float64) float64 {
	low, high := vec.Gaps(q.values[:q.states], q.zeros)
	return max(-low-shift, high+shift)
}

func (q *quick) least(shift float64) float64 {
	least := math.Inf(1)
	for _, x := range q.values[:q.states] {
		if size := math.Abs(x + shift); size < least {
			least = size
		}
	}
	return least
}

// sweepInPlace is Gauss and Seidel's method, which gains twice as much a sweep but does not let all values rise alike.
// So they are first raised to about their limit, which the last sweep's mean change gives if all states are visited much alike.
func (q *quick) sweepInPlace(round int) {
	values := q.values[:q.states]
	floats.SubTo(q.next, q.values, q.next)
	floats.AddConst(q.discount/(1-q.discount)*floats.Sum(q.next[:q.states])/float64(q.states), values)
	sweeps := sweepsPerRound + 1
	if round < settlingRounds {
		sweeps = 2
	}
	for range sweeps {
		q.chosen.multiply(q.values, q.reward, q.values, 0, len(q.values))
	}
}

// sweep backs every value up by its state's control, and leaves the old ones in next.
func (q *quick) sweep() {
	if q.states < fewestShared {
		q.chosen.multiply(q.next, q.reward, q.values, 0, len(q.values))
	} else {
		q.inParts(func(part, from, _ int) { q.chosen.multiply(q.next, q.reward, q.values, from, q.bounds[part+1]) })
	}
	q.values, q.next = q.next, q.values
}

// improve makes the controls greedy for the values, and reports whether any changed.
func (q *quick) improve() bool {
	wasChanging := q.changed.Swap(false)
	low, high := vec.Gaps(q.values[:q.states], q.earlier)
	q.drift += high - low
	copy(q.earlier, q.values)
	if wasChanging || q.states >= fewestShared {
		q.inParts(q.reviewDue)
	} else {
		q.reviewDue(0, 0, q.states)
	}
	return q.changed.Load()
}

func (q *quick) reviewDue(_, from, to int) {
	var states [vec.RaceLanes]int32
	count, drift := 0, q.drift
	for i, due := range q.due[from:to] {
		states[count] = int32(from + i)
		if due <= drift {
			count++
		}
		if count == len(states) {
			q.review(states[:])
			count = 0
		}
	}
	q.review(states[:count])
}

// review chooses some states' best actions, and notes how far the values must drift before another could lead.
// It goes an action at a time, with no branch on a value, so that many reads from memory are under way at once.
func (q *quick) review(states []int32) {
	var race vec.Race
	race.Begin()
	for action, rewards := range q.rewards.tick {
		m := &q.actions[action]
		vec.SomeRows(race.Entries[:], states, rewards, q.discount, vec.Compressed{First: m.first, Picks: m.next, Weights: m.chance}, q.values)
		race.Run(action)
	}
	changed := false
	for i, state := range states {
		q.due[state] = q.drift + (race.Best[i] - race.Second[i])
		if leader := int32(race.Leaders[i]); leader != q.controls[state] {
			q.choose(int(state), int(leader))
			changed = true
		}
	}
	if changed {
		q.changed.Store(true)
	}
}
