package dp

import (
	"cmp"
	"context"
	"slices"
)

// suffix is the last ticks of some strings of a policy. Strings that end alike share
// the work of those ticks, so a policy's transition matrix, which may be dense, is never formed.
type suffix struct {
	action int32
	// longer has the suffixes that put one more control before this one, the tallest last.
	longer []*suffix
	height int
	// owners are the states whose whole string this is, and needed those in which it may begin.
	owners, needed []int32
}

// after returns the suffix that puts an action before this one.
func (s *suffix) after(action int32) *suffix {
	for _, longer := range s.longer {
		if longer.action == action {
			return longer
		}
	}
	s.longer = append(s.longer, &suffix{action: action})
	return s.longer[len(s.longer)-1]
}

// evaluator finds the values of one policy after another.
type evaluator struct {
	*problem
	layouts
	// The strings that end in a look, and those that end by holding an action for ever.
	looking, holding suffix
	// equations are those of the policy in use.
	equations system
	// scratch has a pair of vectors for each fork on the way to a suffix.
	scratch [][2][]float64
	marked  []bool
	all     []int32
	// size is about the bytes of the suffixes.
	size   int
	sketch *sketch
	// tooWide is set once a sketch has not fitted. Later policies are much the same.
	tooWide bool
	// alwaysEnds is set if every policy that it will be given is known to end the episode.
	alwaysEnds bool
}

func (p *problem) evaluator() *evaluator { return p.evaluatorWith(p.layOut()) }

func (p *problem) evaluatorWith(l layouts) *evaluator {
	return &evaluator{problem: p, layouts: l, marked: make([]bool, p.states), sketch: &sketch{problem: p}}
}

// sibling returns an evaluator with another cap, which shares this one's layouts and sketch. They must take turns.
func (e *evaluator) sibling(longest Ticks) *evaluator {
	return &evaluator{problem: e.capped(longest), layouts: e.layouts, marked: make([]bool, e.states), sketch: e.sketch}
}

func (e *evaluator) use(policy Policy) {
	e.looking, e.holding, e.size = suffix{}, suffix{}, 0
	grains := make([]float64, e.states)
	// repeats has, for each action, the suffixes that only repeat it, by their length.
	repeats := slices.Repeat([][]*suffix{{&e.looking}}, len(e.actions))
	for state, choice := range policy {
		grains[state] = grain(choice.spelt())
		if choice.Ticks == 0 {
			continue
		}
		changes := min(len(choice.Controls), int(choice.Ticks)) - 1
		last := choice.Controls[changes]
		var node *suffix
		if choice.Ticks == Never {
			node = e.holding.after(last)
		} else {
			length := int(choice.Ticks) - changes
			for len(repeats[last]) <= length {
				repeats[last] = append(repeats[last], repeats[last][len(repeats[last])-1].after(last))
			}
			node = repeats[last][length]
		}
		for _, action := range slices.Backward(choice.Controls[:changes]) {
			node = node.after(action)
		}
		node.owners = append(node.owners, int32(state))
	}
	for _, last := range slices.Concat(e.looking.longer, e.holding.longer) {
		e.arrange(last)
	}
	e.need("suffixes", 2*(e.size+16*e.states*len(e.scratch)))
	e.equations = system{apply: e.advance, b: e.sum(e.rewards), sizes: e.sum(e.rewards.sizes()), grain: grains, floor: e.floor()}
	e.equations.precondition = e.preconditioner(policy)
}

// preconditioner keeps the factors of an earlier policy until GMRES is slow with them, unless new ones are cheap.
func (e *evaluator) preconditioner(policy Policy) func(context.Context, bool) func(dst, b []float64) {
	current := false
	return func(ctx context.Context, slow bool) func(dst, b []float64) {
		if !current && !e.tooWide && (slow && e.sketch.repays(policy) || e.sketch.cheapToUpdate(policy)) {
			e.tooWide = !e.sketch.update(ctx, policy)
			current = true
		}
		return e.sketch.inverse
	}
}

// sizes adds up the magnitudes of what a payoff does.
func (p payoff) sizes() payoff {
	sizes := payoff{startFee: -p.startFee, lookFee: -p.lookFee}
	for _, amounts := range p.tick {
		sizes.tick = append(sizes.tick, magnitudes(amounts))
	}
	for _, amounts := range p.held {
		sizes.held = append(sizes.held, magnitudes(amounts))
	}
	return sizes
}

// arrange orders the longer suffixes, and finds the states that are needed.
func (e *evaluator) arrange(node *suffix) {
	e.size += 400 // With its frame of this recursion.
	for _, longer := range node.longer {
		e.arrange(longer)
		node.height = max(node.height, longer.height+1)
	}
	slices.SortStableFunc(node.longer, func(a, b *suffix) int { return cmp.Compare(a.height, b.height) })
	// Where many states are needed, all are computed: that is quicker than finding which.
	many := e.states / 2
	if e.hasDiagonals(int(node.action)) {
		many = e.states / 16
	}
	crowded := func(s *suffix) bool { return len(s.needed) > many }
	if len(node.owners) > many || slices.ContainsFunc(node.longer, crowded) {
		node.needed = e.everyState()
		return
	}
	mark := func(states []int32) {
		for _, state := range states {
			if !e.marked[state] {
				e.marked[state] = true
				node.needed = append(node.needed, state)
			}
		}
	}
	mark(node.owners)
	for _, longer := range node.longer {
		for _, state := range longer.needed {
			mark(e.actions[longer.action].successors(int(state)))
		}
	}
	for _, state := range node.needed {
		e.marked[state] = false
	}
	e.size += 4 * cap(node.needed)
}

func (e *evaluator) everyState() []int32 {
	for state := len(e.all); state < e.states; state++ {
		e.all = append(e.all, int32(state))
	}
	return e.all
}

// advance sets dst to the discounted mean of x at the next look.
func (e *evaluator) advance(dst, x []float64) {
	clear(dst)
	e.walkLooking(dst, payoff{}, x)
}

// sum returns the payoff of each state's decision.
func (e *evaluator) sum(pay payoff) []float64 {
	sums, nothing := make([]float64, e.states), make([]float64, e.states)
	e.walkLooking(sums, pay, nothing)
	// The value of holding an action may be infinite, which only compressed rows can take.
	plain := *e
	plain.layouts = layouts{}
	for _, last := range e.holding.longer {
		plain.walk(sums, last, pay, 0, pay.held[last.action], 0)
	}
	return sums
}

// walk works back through a suffix and all that are longer, from the values after it. The fee is that of its own tick.
func (e *evaluator) walk(dst []float64, node *suffix, pay payoff, fee float64, after []float64, forks int) {
	if forks == len(e.scratch) {
		e.scratch = append(e.scratch, [2][]float64{make([]float64, e.states), make([]float64, e.states)})
	}
	for turn := 0; ; turn++ {
		m, values := &e.actions[node.action], e.scratch[forks][turn%2]
		if len(node.needed) == e.states {
			e.quickBackup(values, pay, int(node.action), fee, after)
		} else {
			for _, state := range node.needed {
				values[state] = e.discount * m.expect(int(state), after)
				if pay.tick != nil {
					values[state] += pay.tick[node.action][state] - fee
				}
			}
		}
		for _, state := range node.owners {
			dst[state] = values[state] - pay.startFee
		}
		if len(node.longer) == 0 {
			return
		}
		tallest := len(node.longer) - 1
		for _, longer := range node.longer[:tallest] {
			e.walk(dst, longer, pay, 0, values, forks+1)
		}
		node, fee, after = node.longer[tallest], 0, values
	}
}

// evaluate turns values, which are a first guess, into the policy's own.
func (e *evaluator) evaluate(ctx context.Context, values []float64, policy Policy, enough precision) error {
	e.use(policy)
	if e.discount == 1 && !e.alwaysEnds {
		if state := slices.Index(e.finishing(ctx), 0); state >= 0 {
			return cmp.Or(context.Cause(ctx), e.infinite(state))
		}
		// No equation fixes a value where nothing more is earned.
		for state, earns := range e.earning(ctx) {
			if earns == 0 {
				values[state], e.equations.b[state] = 0, 0
			}
		}
	}
	return e.equations.solve(ctx, values, enough)
}
