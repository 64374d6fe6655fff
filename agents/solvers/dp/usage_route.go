package dp

import "slices"

// What follows the last tick of a string: a look, or the same action for ever.
const thenLook, thenHold = -1, -2

// leg is one tick of some strings of controls. then is the next leg, which has a lower number, or else how they end.
type leg struct{ action, then int32 }

// routes follows strings of controls forwards, as an evaluator does backwards. Strings that end alike share legs.
type routes struct {
	*problem
	legs    []leg
	numbers map[leg]int32
	// repeats has, for each action, the legs that only repeat it until a look, by their length less 1.
	repeats [][]int32
	// waiting has, for each leg, the chances of being about to take it. A state may be listed more than once.
	waiting [][]mass
	spare   [][]mass
	weights []float64
	crowds
	// listed is how many masses have been made room for.
	listed int
	// work counts operations.
	work int
}

func (p *problem) routes() *routes {
	return &routes{problem: p, numbers: map[leg]int32{}, repeats: make([][]int32, len(p.actions)), weights: make([]float64, p.states)}
}

func (r *routes) number(l leg) int32 {
	number, known := r.numbers[l]
	if !known {
		number = int32(len(r.legs))
		r.numbers[l] = number
		r.legs = append(r.legs, l)
		r.waiting = append(r.waiting, nil)
		r.crowd = append(r.crowd, nil)
	}
	return number
}

// repeat returns the leg that takes an action so many times, and then looks.
func (r *routes) repeat(action int32, times int) int32 {
	for len(r.repeats[action]) < times {
		then := int32(thenLook)
		if known := r.repeats[action]; len(known) > 0 {
			then = known[len(known)-1]
		}
		r.repeats[action] = append(r.repeats[action], r.number(leg{action, then}))
	}
	return r.repeats[action][times-1]
}

// firstLeg returns the leg with which a choice begins. The choice must not be the zero Choice.
func (r *routes) firstLeg(choice Choice) (first int32) {
	changes := min(len(choice.Controls), int(choice.Ticks)) - 1
	last := choice.Controls[changes]
	if choice.Ticks == Never {
		first = r.number(leg{last, thenHold})
	} else {
		for changes > 0 && choice.Controls[changes-1] == last {
			changes--
		}
		first = r.repeat(last, int(choice.Ticks)-changes)
	}
	for _, action := range slices.Backward(choice.Controls[:changes]) {
		first = r.number(leg{action, first})
	}
	return first
}

// join adds to the chance of being in a state, about to take a leg.
func (r *routes) join(number, state int32, weight float64) {
	list := r.waiting[number]
	if list == nil && len(r.spare) > 0 {
		list = r.spare[len(r.spare)-1]
		r.spare = r.spare[:len(r.spare)-1]
	}
	r.listed -= cap(list)
	list = append(list, mass{state, weight})
	r.listed += cap(list)
	r.waiting[number] = list
}

func (r *routes) isAwaited(number int) bool {
	return r.waiting[number] != nil || r.crowd[number] != nil
}

// take plays a leg for all that wait for it, and returns their total. What arrives at a look is added to seen.
// What begins to hold an action is added to held, or if that is nil, waits for the same leg again.
func (r *routes) take(number int32, discount float64, seen []float64, held [][]float64) (total float64) {
	l, list := r.legs[number], r.waiting[number]
	r.waiting[number] = nil
	arrivals, direct := r.weights, true
	switch {
	case l.then == thenLook:
		arrivals = seen
	case l.then == thenHold && held != nil:
		if held[l.action] == nil {
			held[l.action] = make([]float64, r.states)
		}
		arrivals = held[l.action]
	case l.then == thenHold:
		l.then, direct = number, false
	default:
		direct = false
	}
	m := &r.actions[l.action]
	if r.crowd[number] != nil || r.states > manyStates && len(list) > r.states/8 {
		var moved []float64
		moved, total = r.moveCrowd(number, list, discount)
		if direct {
			r.merge(arrivals, moved)
		} else {
			r.joinCrowd(l.then, moved)
		}
		list = list[:0]
	}
	for _, from := range list {
		total += from.weight
		r.work += 8 + len(m.successors(int(from.state)))
		chances := m.chance[m.first[from.state]:]
		for k, next := range m.successors(int(from.state)) {
			arrivals[next] += discount * from.weight * chances[k]
		}
	}
	if !direct {
		r.pass(m, list, l.then)
	}
	if list != nil {
		r.spare = append(r.spare, list[:0])
	}
	return total
}

// pass moves the weights that have arrived from some states on to a leg.
func (r *routes) pass(m *matrix, from []mass, number int32) {
	move := func(state int32) {
		if weight := r.weights[state]; weight != 0 {
			r.weights[state] = 0
			r.join(number, state, weight)
		}
	}
	if len(from) > r.states/8 {
		for state := range int32(r.states) {
			move(state)
		}
		return
	}
	for _, source := range from {
		for _, state := range m.successors(int(source.state)) {
			move(state)
		}
	}
}

func (r *routes) reserve() {
	r.need("routes", 2*(16*r.listed+124*len(r.legs)+r.crowdBytes)+64*r.states)
}

// counts are how often things are expected to happen.
type counts struct {
	// A decision that the episode's end cuts short, or that never ends, has no look.
	decisions, looks float64
	actions          []float64
}

func (p *problem) counts() *counts { return &counts{actions: make([]float64, len(p.actions))} }

func (c *counts) record(l leg, weight float64) {
	c.actions[l.action] += weight
	if l.then == thenLook {
		c.looks += weight
	}
}
