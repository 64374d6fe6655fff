package belief

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym"
)

// These limits are far above what can be solved well, and refuse the rest before it takes time or memory.
const (
	mostChoices = 1 << 12
	mostMoves   = 1 << 21
	mostEntries = 1 << 24
)

// phase is what an agent knows from its own moves.
type phase struct {
	// tick counts only under a time limit.
	tick dp.Ticks
	// age is the ticks since a decision or a period began, as far as they matter. held is the control that must go on, or none.
	age  dp.Ticks
	held int
	// looks is what max_looks has left.
	looks float64
}

const none = -1

// purchase is what is asked of each gauge on one tick, and what that gets once looks are rationed.
type purchase struct {
	asked, given []float64
	fee, looks   float64
}

// act is a choice of some ticks, and of what to buy on the last.
type act struct {
	stretch
	*purchase
	// ends is true if the decision does.
	ends bool
	// charged is what is paid for, which under fee_timing=start is the look to come.
	charged *purchase
}

// translation is a question as a model, with the meaning of its moves and readings.
type translation struct {
	*question
	model pomdp.Model
	// acts is by phase and move.
	acts [][]act
	*vocabulary

	phases    []phase
	numbers   map[phase]int
	purchases map[float64][]*purchase
	nothing   *purchase
	effects   map[effect]int
	stretches map[stretch]int
	longest   dp.Ticks
	// firstActs has one for each effect.
	firstActs []act
}

// translate numbers readings by the vocabulary, which translations that are compared must share.
func (q *question) translate(words *vocabulary) (*translation, error) {
	nothing := &purchase{asked: make([]float64, len(q.Gauges)), given: make([]float64, len(q.Gauges))}
	t := &translation{
		question: q, vocabulary: words, nothing: nothing,
		numbers: map[phase]int{}, purchases: map[float64][]*purchase{}, effects: map[effect]int{},
		stretches: map[stretch]int{}, longest: q.longestStretch(),
	}
	choices := float64(len(q.tables)) * math.Pow(float64(len(q.looking.Accuracies)), float64(len(q.Gauges)))
	if choices > mostChoices {
		return nil, gym.Errorf(dp.TooLarge, "%d actions and %d sensors make %.4g choices on each tick, above the belief solver's limit of %d",
			len(q.tables), len(q.Gauges), choices, mostChoices)
	}
	t.model.Discount, t.model.Tables = q.task.Rules.Discount, slices.Clone(q.tables)
	t.number(phase{held: none, looks: q.looking.MaxLooks})
	moves := 0
	for i := 0; i < len(t.phases); i++ {
		t.addPhase(t.phases[i])
		if moves += len(t.acts[i]); moves > mostMoves {
			return nil, gym.Errorf(dp.TooLarge, "the ticks, looks and intervals to keep count of make over %d choices, the belief solver's limit; "+
				"lower max_ticks, max_looks or max_interval, or solve with a discount and no time limit", mostMoves)
		}
	}
	return t, t.addEffects()
}

func (t *translation) number(p phase) int {
	number, known := t.numbers[p]
	if !known {
		number = len(t.phases)
		t.numbers[p] = number
		t.phases = append(t.phases, p)
	}
	return number
}

func (t *translation) addPhase(p phase) {
	var acts []act
	var moves []pomdp.Move
	for control := range t.tables {
		if p.held != none && control != p.held {
			continue
		}
		for _, a := range t.choices(p, control) {
			acts = append(acts, a)
			_, all := t.weights(a.ticks)
			reward := all*t.task.Fees.Bonus - t.feeWeight(a)*a.charged.fee
			moves = append(moves, pomdp.Move{Effect: t.effect(a), Reward: reward, Next: t.after(p, a)})
		}
	}
	t.acts = append(t.acts, acts)
	t.model.Phases = append(t.model.Phases, pomdp.Phase{Moves: moves, Stage: int(p.tick)})
}

// feeWeight is the discount of the tick on which an act pays.
func (q *question) feeWeight(a act) float64 {
	if q.task.Fees.AtStart {
		return 1
	}
	last, _ := q.weights(a.ticks)
	return last
}

// choices lists the ways to go on with a control.
func (t *translation) choices(p phase, control int) (acts []act) {
	offered := t.offer(p.looks)
	if t.task.Sight.MultiTick {
		return t.waits(p, control, offered[0])
	}
	if t.period > 0 && p.age+1 != t.period {
		offered = []*purchase{t.nothing}
	}
	for _, bought := range offered {
		acts = append(acts, act{stretch{control, 1}, bought, true, bought})
	}
	return acts
}

// waits is choices for decisions that end in a look.
func (t *translation) waits(p phase, control int, look *purchase) (acts []act) {
	atLook, atWait := look, t.nothing
	if t.task.Fees.AtStart && p.age == 0 {
		atWait = look
	} else if t.task.Fees.AtStart {
		atLook = t.nothing
	}
	due := t.Cap - p.age
	if p.looks == 0 {
		// With no look left, a new decision costs nothing.
		due = 1
	} else if t.period > 0 {
		due = min(due, t.period-p.age)
	}
	longest := min(t.longest, due, t.Ticks-p.tick)
	if longest < due {
		acts = append(acts, act{stretch{control, longest}, t.nothing, false, atWait})
	}
	for ticks := longest; ticks > 0; ticks-- {
		if t.period == 0 || ticks == due {
			acts = append(acts, act{stretch{control, ticks}, look, true, atLook})
		}
	}
	return acts
}

// offer lists the different purchases that can be made with so many looks left, from the least up.
func (t *translation) offer(looks float64) []*purchase {
	looks = min(looks, float64(len(t.Gauges)))
	if known := t.purchases[looks]; known != nil {
		return known
	}
	levels, seen := t.looking.Accuracies, map[string]bool{}
	for number := range int(math.Pow(float64(len(levels)), float64(len(t.Gauges)))) {
		bought := &purchase{}
		room, rest := looks, number
		for _, gauge := range t.Gauges {
			asked := levels[rest%len(levels)]
			given := min(asked, room)
			bought.asked, bought.given = append(bought.asked, asked), append(bought.given, given)
			bought.fee += given * gauge.Fee
			if given > 0 {
				bought.looks++
			}
			room, rest = room-given, rest/len(levels)
		}
		key := fmt.Sprint(bought.given)
		if !seen[key] && (t.allows == nil || t.allows(bought.asked)) {
			seen[key] = true
			t.purchases[looks] = append(t.purchases[looks], bought)
		}
	}
	return t.purchases[looks]
}

// after numbers the phase that follows an act.
func (t *translation) after(p phase, a act) int {
	next := phase{held: none, looks: p.looks - floats.Sum(a.given)}
	if t.Ticks != dp.Never {
		if next.tick = p.tick + a.ticks; next.tick == t.Ticks {
			return pomdp.End
		}
	}
	switch {
	case t.period > 0 && t.period != dp.Never && !t.task.Sight.MultiTick:
		next.age = (p.age + 1) % t.period
	case a.ends:
	case t.Cap != dp.Never && t.Cap <= t.Ticks || t.period > 0 && t.period != dp.Never:
		next.age = p.age + a.ticks
	case t.task.Fees.AtStart:
		next.age = 1
	}
	if !a.ends && !t.looking.Steers {
		next.held = t.follower(a.control)
	}
	// More looks than can still be taken are as good as no limit.
	if t.Ticks != dp.Never && next.looks >= float64(len(t.Gauges))*float64(t.Ticks-next.tick) {
		next.looks = math.Inf(1)
	}
	return t.number(next)
}

// buys reports whether an act pays for any look.
func (a act) buys() bool { return slices.ContainsFunc(a.given, func(x float64) bool { return x > 0 }) }
