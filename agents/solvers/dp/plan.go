package dp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// planner is policy iteration over free strings of controls.
//
// A search values a look by the values so far, and prunes by q. If a search of every state
// and action then finds nothing better and drops nothing that could be, the policy is optimal.
// Otherwise the same searches, run from values known to be too high, keep them so as they lower them.
type planner struct {
	*evaluator
	crew   *crew
	policy Policy
	// noise is the least gain that counts in each state.
	values, noise []float64
	// strings holds the best string known for each root, and q its value.
	strings []Choice
	q       []float64
	// unproved marks the states in which the latest searches did not rule out something better.
	unproved     []bool
	width, depth int
}

func (c *crew) planner(start *intervals) *planner {
	n := &planner{
		evaluator: start.evaluator, crew: c, policy: start.policy(), values: slices.Clone(start.values), noise: start.noise,
		strings: c.oneTickStrings(), q: c.oneTick(start.values), unproved: slices.Clone(c.decides),
		width: 1, depth: min(32, c.deepest()),
	}
	if c.longest != Never {
		n.depth = int(c.longest)
	}
	for state, choice := range n.policy {
		if c.decides[state] {
			root := state*len(c.actions) + int(choice.Controls[0])
			n.strings[root], n.q[root] = choice, n.values[state]+c.rewards.startFee
		}
	}
	return n
}

func (c *crew) deepest() int { return max(1, min(int(c.limit()), maxMasses/len(c.actions))) }

// climb improves the policy until it is proved optimal, or a share of the budget is spent.
func (n *planner) climb(ctx context.Context, share float64) error {
	for slices.Contains(n.unproved, true) {
		sweep, err := n.raise(ctx, share)
		if err != nil || !sweep.complete {
			return err
		}
		canDeepen := sweep.shallow && n.depth < n.crew.deepest()
		switch {
		case canDeepen && n.pressing():
			n.depth = min(2*n.depth, n.crew.deepest())
		case sweep.gain > 1e-5:
		case sweep.narrow && n.width < n.crew.widest(n.depth):
			n.width *= 2
		case canDeepen && !sweep.narrow:
			n.depth = min(2*n.depth, n.crew.deepest())
		case sweep.gain == 0:
			return nil
		}
		n.width = min(n.width, n.crew.widest(n.depth))
	}
	return nil
}

// pressing reports whether some string uses much of the depth, while ticks that far off still count.
func (n *planner) pressing() bool {
	long := func(c Choice) bool { return c.spelt() > n.depth/2 }
	return math.Pow(n.discount, float64(n.depth)) > accuracy && slices.ContainsFunc(n.policy, long)
}

// raised is what a sweep of searches did. Its gain is the largest, as a share of the value gained on.
type raised struct {
	gain                      float64
	complete, narrow, shallow bool
}

// raise improves the policy once.
func (n *planner) raise(ctx context.Context, share float64) (sweep raised, err error) {
	found := make([]finding, len(n.strings))
	how := beam{width: n.width, depth: n.depth, stages: []stage{{n.values, n.q}}, left: Never}
	sweep.complete = n.crew.eachRoot(ctx, how, share, func(s *searcher, root, state, action int) {
		worth := s.worth(state, n.strings[root])
		found[root] = s.search(state, action, n.strings[root], worth, n.noise[state])
	})
	clear(n.unproved)
	for root, f := range found {
		state := root / len(n.actions)
		if f.choice.Ticks == 0 {
			n.unproved[state] = n.decides[state]
			continue
		}
		slack := 2 * n.slackFor(n.noise[state], f.value)
		if f.value > n.q[root]+slack {
			sweep.gain = max(sweep.gain, (f.value-n.q[root])/max(math.Abs(f.value), math.Abs(n.q[root])))
		}
		n.unproved[state] = n.unproved[state] || f.bound > n.q[root]+slack
		n.strings[root], n.q[root] = f.choice, f.value
		sweep.narrow, sweep.shallow = sweep.narrow || f.narrow, sweep.shallow || f.shallow
	}
	changed := false
	for state, decides := range n.decides {
		row := n.q[state*len(n.actions):][:len(n.actions)]
		action := floats.MaxIdx(row)
		if decides && row[action]-n.rewards.startFee > n.values[state]+n.slackFor(n.noise[state], 0) {
			n.policy[state], changed = n.strings[state*len(n.actions)+action], true
		}
	}
	if !changed {
		return sweep, context.Cause(ctx)
	}
	err = n.evaluate(ctx, n.values, n.policy, exact)
	n.noise = n.equations.noise(n.values)
	return sweep, err
}

// proved reports whether the latest searches show that nothing can beat the policy from the start.
func (n *planner) proved() bool {
	for state, unproved := range n.unproved {
		if unproved && n.reachable()[state] {
			return false
		}
	}
	if n.discount < 1 || n.longest != Never {
		return true
	}
	// With no discount, going on blindly for ever and earning nothing improves on no single tick, but may beat a loss.
	for root, idles := range n.withFreeLooks().idleChoices() {
		if idles && n.reachable()[root/len(n.actions)] && n.q[root] < -n.floor() {
			return false
		}
	}
	return true
}

// upperBound returns what no policy's start value exceeds. It stops lowering that once it meets the policy's own.
func (n *planner) upperBound(ctx context.Context) (float64, error) {
	// Looking on every tick for nothing is as good as any policy can be.
	ceiling, err := n.freeLooks(ctx)
	if err != nil {
		return 0, err
	}
	value, bound := n.startValue(n.values), n.startValue(n.best(ceiling))
	for width, complete := 1, true; complete && !meet(value, bound); {
		how := beam{width: width, depth: n.depth, stages: []stage{{n.best(ceiling), slices.Clone(ceiling)}}, left: Never, boundOnly: true}
		complete = n.crew.eachRoot(ctx, how, 1, func(s *searcher, root, state, action int) {
			ceiling[root] = min(ceiling[root], s.ceiling(state, action, n.strings[root], n.noise[state]))
		})
		before := bound
		bound = n.startValue(n.best(ceiling))
		if before-bound < (bound-value)/50 && width < n.crew.widest(n.depth) {
			width *= 2
		} else if slices.Equal(ceiling, how.stages[0].q) {
			break
		}
	}
	return bound, context.Cause(ctx)
}

// meet reports whether a value and its upper bound agree in far more digits than are printed.
func meet(value, bound float64) bool { return bound-value <= 1e-9*math.Abs(value) }
