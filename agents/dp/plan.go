package dp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/internal/parallel"
)

const (
	// workPerSecond turns a budget into a count of operations, so that runs agree. A
	// machine that cannot do so many is stopped by the clock, with a looser result.
	workPerSecond = 6e8
	// maxMasses bounds a searcher's memory.
	maxMasses = 1 << 19
)

// planner is policy iteration over free strings of controls.
//
// A search values a look by the values so far, and prunes by q. If a search of every state
// and action then finds nothing better and drops nothing that could be, the policy is optimal.
// Otherwise the same searches, run from values known to be too high, keep them so as they lower them.
type planner struct {
	*evaluator
	policy Policy
	values []float64
	// strings holds the best string known for each state and first action, and q its value.
	strings [][]int32
	q       []float64
	// ceiling is never below the optimal q.
	ceiling []float64
	proved  bool

	searchers []*searcher
	deadline  time.Time
}

func (p *problem) plan(ctx context.Context, start *intervals, budget time.Duration, deadline time.Time) (*planner, error) {
	n := &planner{
		evaluator: start.evaluator, policy: start.policy(), values: slices.Clone(start.values), deadline: deadline,
		strings: make([][]int32, p.states*len(p.actions)),
	}
	// Looking on every tick for nothing is as good as any policy can be.
	var err error
	if n.ceiling, err = p.freeLooks(ctx); err != nil {
		return nil, err
	}
	n.q = p.oneTick(n.values, p.lookFee)
	for root := range n.strings {
		n.strings[root] = []int32{int32(root % len(p.actions))}
	}
	for state, controls := range n.policy {
		if controls != nil {
			root := state*len(p.actions) + int(controls[0])
			n.strings[root], n.q[root] = controls, n.values[state]+p.startFee
		}
	}
	for range parallel.Cores() {
		n.searchers = append(n.searchers, p.searcher())
	}
	return n, n.run(ctx, int(budget.Seconds()*workPerSecond))
}

// freeLooks returns, by state and action, the optimal values if every tick were seen for nothing.
func (p problem) freeLooks(ctx context.Context) ([]float64, error) {
	p.startFee, p.lookFee = 0, 0
	free := p.intervals(1)
	_, err := free.solve(ctx, math.Inf(-1))
	return p.oneTick(free.values, 0), err
}

// oneTick returns, by state and action, the value of one tick and a look.
func (p *problem) oneTick(values []float64, fee float64) []float64 {
	q := make([]float64, p.states*len(p.actions))
	for root := range q {
		if state, m := root/len(p.actions), &p.actions[root%len(p.actions)]; !p.terminal[state] {
			q[root] = m.reward[state] - fee + p.discount*m.expect(state, values)
		}
	}
	return q
}

func (n *planner) run(ctx context.Context, work int) error {
	spent := func() (sum int) {
		for _, s := range n.searchers {
			sum += s.work
		}
		return sum
	}
	// Each phase ends before a sweep that would take it past its share.
	sweepCost := 0
	affordable := func(share float64, sweep func()) bool {
		before := spent()
		if float64(before+sweepCost) > share*float64(work) || n.late(ctx) {
			return false
		}
		sweep()
		sweepCost = spent() - before
		return true
	}
	widest := max(1, maxMasses/len(n.actions)/max(n.states, n.longest))
	width, gain := 1, 0.0
	var err error
	for err == nil && !n.proved && affordable(0.8, func() { gain, err = n.raise(ctx, width) }) {
		if gain <= 1e6*n.tolerance(n.values) && width < widest {
			width, sweepCost = 2*width, 2*sweepCost
		} else if gain == 0 {
			break
		}
	}
	for width, sweepCost = 1, 0; err == nil && !n.proved && affordable(1, func() { gain = n.lower(ctx, width) }); {
		gap := n.startValue(n.best(n.ceiling)) - n.startValue(n.values)
		n.proved = floats.Distance(n.best(n.ceiling), n.values, math.Inf(1)) <= 100*n.tolerance(n.values)
		if gain < gap/50 && width < widest {
			width, sweepCost = 2*width, 2*sweepCost
		}
	}
	return cmp.Or(err, context.Cause(ctx))
}

func (n *planner) late(ctx context.Context) bool {
	return ctx.Err() != nil || time.Now().After(n.deadline)
}

// best returns the value of each state under q.
func (p *problem) best(q []float64) []float64 {
	values := make([]float64, p.states)
	for state := range values {
		if !p.terminal[state] {
			values[state] = slices.Max(q[state*len(p.actions):][:len(p.actions)]) - p.startFee
		}
	}
	return values
}

// each runs a job for every state and first action, and reports whether there was time for all.
func (n *planner) each(ctx context.Context, width int, values, q []float64, job func(s *searcher, root, state, action int)) bool {
	for _, s := range n.searchers {
		s.width, s.values, s.q, s.slack = width, values, q, n.tolerance(values)
	}
	parallel.NewTeam(len(n.searchers), func(worker, root int) {
		if state := root / len(n.actions); !n.terminal[state] && !n.late(ctx) {
			job(n.searchers[worker], root, state, root%len(n.actions))
		}
	}).Run(len(n.strings))
	return !n.late(ctx)
}

// raise improves the policy once, and returns the largest gain that a search found.
func (n *planner) raise(ctx context.Context, width int) (float64, error) {
	q, bounds := slices.Clone(n.q), slices.Clone(n.q)
	complete := n.each(ctx, width, n.values, n.q, func(s *searcher, root, state, action int) {
		var controls []int32
		if controls, q[root], bounds[root] = s.search(state, action, s.worth(state, n.strings[root])); controls != nil {
			n.strings[root] = controls
		}
	})
	slack, gain, doubt := 2*n.tolerance(n.values), 0.0, 0.0
	for root := range q {
		gain, doubt = max(gain, q[root]-n.q[root]), max(doubt, bounds[root]-n.q[root])
	}
	n.q, n.proved = q, complete && doubt <= slack
	for state := range n.policy {
		row := q[state*len(n.actions):][:len(n.actions)]
		if action := floats.MaxIdx(row); !n.terminal[state] && row[action]-n.startFee > n.values[state]+slack {
			n.policy[state] = n.strings[state*len(n.actions)+action]
		}
	}
	if gain <= slack {
		return 0, nil
	}
	return gain, n.evaluate(ctx, n.values, n.policy, exact)
}

// lower tightens the ceiling once, and returns how far the bound on the start value fell.
func (n *planner) lower(ctx context.Context, width int) float64 {
	values, ceiling := n.best(n.ceiling), slices.Clone(n.ceiling)
	n.each(ctx, width, values, n.ceiling, func(s *searcher, root, state, action int) {
		_, _, bound := s.search(state, action, s.worth(state, n.strings[root]))
		ceiling[root] = min(ceiling[root], bound+s.slack)
	})
	n.ceiling = ceiling
	return n.startValue(values) - n.startValue(n.best(ceiling))
}
