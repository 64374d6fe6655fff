package pg

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/vec"
)

// stage is what a sweep over the batch is for. An update has one for each, but several for solving and searching.
type stage int

const (
	// ascending finds the objective's gradient.
	ascending stage = iota
	// solving turns that into the natural gradient, by conjugate gradient.
	solving
	// scaling finds the curvature along it, and so the longest step that the bound allows.
	scaling
	// searching shortens the step until it improves the objective and keeps the bound.
	searching
)

// trustRegion is TRPO's rule. The policy stays at the region's centre until a step is accepted.
type trustRegion struct {
	*TRPOSettings
	policy *policy
	chunks [][]int
	// before has each chunk's pass at the centre. It is too large for a checkpoint, so known says which have been made.
	before []*pass
	known  []bool
	trial  *pass
	// weight is that of one sample in a mean.
	weight float64

	stage stage
	// next is the sweep's next chunk, and tries counts the steps that were refused.
	next, tries int
	// A sweep adds up a gradient or a Fisher product in sum, or the candidate's objective and divergence.
	sum                   []float32
	objective, divergence float64
	solver                *conjugateGradient
	// baseline is the objective at the centre. The candidate lies length along the solver's x.
	baseline, length float64
	candidate        []float32
}

func newTrustRegion(s *TRPOSettings, p *policy) *trustRegion {
	size := len(p.parameters)
	t := &trustRegion{
		TRPOSettings: s, policy: p, trial: p.newPass(chunk), weight: 1 / float64(s.samples()),
		sum: memory.Make[float32](size), solver: newConjugateGradient(size), candidate: memory.Make[float32](size),
	}
	order := make([]int, s.samples())
	for i := range order {
		order[i] = i
	}
	t.chunks = slices.Collect(slices.Chunk(order, chunk))
	t.before, t.known = make([]*pass, len(t.chunks)), make([]bool, len(t.chunks))
	return t
}

func (*trustRegion) start(*gym.Stream) {}

func (t *trustRegion) parts() []any {
	return append(t.solver.parts(), &t.stage, &t.next, &t.tries, &t.sum, &t.objective, &t.divergence, &t.baseline, &t.length, &t.candidate)
}

func (t *trustRegion) advance(r *rollout, pace float64) (finished bool) {
	switch t.stage {
	case ascending:
		t.addGradient(r, t.next, pace*t.Entropy)
	case solving:
		t.addFisher(r, t.next, t.solver.direction)
	case scaling:
		t.addFisher(r, t.next, t.solver.x)
	case searching:
		t.addTrial(r, t.next, pace*t.Entropy)
	}
	t.next = (t.next + 1) % len(t.chunks)
	if t.next > 0 {
		return false
	}
	t.stage = t.conclude(pace * t.MaxKL)
	return t.stage == ascending
}

// conclude acts on a whole sweep, and returns the next one's stage.
func (t *trustRegion) conclude(bound float64) stage {
	const mostTries = 10
	switch t.stage {
	case ascending:
		t.solver.start(t.sum)
		return t.solveOrScale()
	case solving:
		t.solver.iterate(t.sum)
		return t.solveOrScale()
	case scaling:
		if curvature := float64(vec.Dot(t.solver.x, t.sum)); curvature > 0 {
			t.tries = 0
			return t.propose(math.Sqrt(2 * bound / curvature))
		}
	case searching:
		t.tries++
		if t.objective > t.baseline && t.divergence <= bound {
			copy(t.policy.parameters, t.candidate)
		} else if t.tries < mostTries {
			return t.propose(0.8 * t.length)
		}
	}
	return ascending
}

func (t *trustRegion) solveOrScale() stage {
	if t.solver.goesOn(t.Iterations) {
		return solving
	}
	return scaling
}

func (t *trustRegion) propose(length float64) stage {
	t.length = length
	copy(t.candidate, t.policy.parameters)
	vec.AddScaled(t.candidate, float32(length), t.solver.x)
	return searching
}

// centre returns a chunk's pass through the policy as it is.
func (t *trustRegion) centre(r *rollout, n int) *pass {
	if t.before[n] == nil {
		t.before[n] = t.policy.newPass(chunk)
	}
	if !t.known[n] {
		t.policy.forward(t.before[n], r, t.chunks[n], t.policy.parameters)
		t.known[n] = true
	}
	return t.before[n]
}

// surrogate follows a forward pass. It returns a chunk's share of the objective, and leaves its gradient in the slopes.
func (t *trustRegion) surrogate(through *pass, r *rollout, n int, bonus float64) (objective float64) {
	for k, i := range t.chunks[n] {
		c := through.column(k)
		gain := t.weight * t.policy.ratio(c, r, i) * r.advantages[i]
		objective += gain + t.weight*bonus*t.policy.ascend(c, r.drawsOf(i), gain, t.weight*bonus)
	}
	return objective
}

// addGradient adds chunk n's share of the objective to baseline, and of its gradient to sum.
func (t *trustRegion) addGradient(r *rollout, n int, bonus float64) {
	if n == 0 {
		clear(t.known)
		clear(t.sum)
		t.baseline = 0
	}
	through := t.centre(r, n)
	t.baseline += t.surrogate(through, r, n, bonus)
	through.backward(t.sum, t.policy.parameters)
}

// addTrial adds chunk n's share of the candidate's objective, and of its mean divergence from the centre.
func (t *trustRegion) addTrial(r *rollout, n int, bonus float64) {
	if n == 0 {
		t.objective, t.divergence = 0, 0
	}
	before := t.centre(r, n)
	t.policy.forward(t.trial, r, t.chunks[n], t.candidate)
	t.objective += t.surrogate(t.trial, r, n, bonus)
	for k, i := range t.chunks[n] {
		for _, h := range t.policy.used(r.drawsOf(i)) {
			t.divergence += t.weight * h.divergence(before.column(k), t.trial.column(k))
		}
	}
}

// addFisher adds to sum chunk n's share of v times the damped Fisher matrix, which is the divergence's curvature at the centre.
func (t *trustRegion) addFisher(r *rollout, n int, v []float32) {
	if n == 0 {
		clear(t.sum)
		vec.AddScaled(t.sum, float32(t.Damping), v)
	}
	p, through := t.policy, t.centre(r, n)
	logDirection := v[p.network.Size():]
	through.Tangent(v, p.parameters)
	for k := range chunk {
		used := 0
		if k < len(t.chunks[n]) {
			used = len(p.used(r.drawsOf(t.chunks[n][k])))
		}
		for i, h := range p.heads {
			if i < used {
				h.fisher(through.column(k), logDirection, t.weight)
			} else {
				h.fisher(through.column(k), logDirection, 0)
			}
		}
	}
	through.backward(t.sum, p.parameters)
}
