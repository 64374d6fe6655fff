package pomdp

import (
	"cmp"
	"context"
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/rng"
)

// Options say how far to solve, and what to return.
type Options struct {
	// Budget is the work, in seconds of a two-core machine. Finding the layers is not charged to it.
	Budget float64
	// Enough, unless nil, is told both bounds after each round, and may end the search.
	Enough func(lower, upper float64) bool
	// Probes are further beliefs to find a controller for.
	Probes []Probe
	// Detailed asks for the controller's visits, and for sketches.
	Detailed bool
	// Corners asks what to do wherever the state is known.
	Corners bool
}

// Probe is a belief in the first phase, over states that one reading can leave possible.
type Probe struct {
	States []int32
	Masses []float64
}

// Why a search stopped.
const (
	Closed      = "closed"
	OutOfBudget = "budget"
	OutOfMemory = "memory"
	Interrupted = "interrupted"
)

// Result is the best controller found, and a bound on any.
type Result struct {
	*Controller
	UpperBound float64
	Stopped    string
	// Spent is the part of the budget that was used.
	Spent float64
	// Sketches are smaller controllers, each with its own value, from the smallest up.
	Sketches []*Controller
	// Probes has nil for a belief that no history comes near. A probe's controller begins with a move, not the reset.
	Probes  []*Controller
	Corners []Corner
}

// Corner is how the best plan begins in a state that is known, in the phase of its first node.
type Corner struct {
	State int32
	*Controller
}

// stage is the layers of one tick under a time limit, or else all of them, and their forks from oldest to newest.
type stage struct {
	layers []*layer
	forks  []*fork
}

type solver struct {
	*crew
	ctx    context.Context
	model  *Model
	layers []*layer
	stages []stage
	forks  int
	// staged means that there is a time limit, and so no cycle.
	staged bool
	// reach is the sum of all ticks' weights, and depth how many ticks a trial looks ahead.
	reach, depth float64
	// scale is the smallest reward that matters, and grain a tolerance well within the precision asked for.
	scale, grain float64

	budget float64
	random rng.Stream
	round  int32
	// leastGain is what a new plan or a point must be worth in this round.
	leastGain float64
	// leastMass is the least that a point keeps, as a share of its greatest.
	leastMass float64
	// Trials begin at one of the starts, or with one of the paths.
	starts []place
	paths  [][]place
	// planBytes counts the plans, and recounted is what that came to when it was last made exact.
	planBytes, recounted int
}

func newSolver(ctx context.Context, m *Model) (*solver, error) {
	memory := &meter{reserve: gym.ReserveOf(ctx)}
	layers := findLayers(ctx, m, memory)
	if err := cmp.Or(context.Cause(ctx), memory.refusal); err != nil {
		return nil, err
	}
	s := &solver{crew: newCrew(layers, memory), ctx: ctx, model: m, layers: layers, staged: m.hasTimeLimit(), reach: 1 / (1 - m.Discount)}
	s.stages = make([]stage, layers[len(layers)-1].stage+2)
	for _, l := range layers {
		s.stages[l.stage+1].layers = append(s.stages[l.stage+1].layers, l)
	}
	s.depth = min(s.reach, 100)
	if s.staged {
		s.reach = min(s.reach, float64(len(s.stages)))
		s.depth = s.reach
	}
	s.scale = m.smallestReward()
	s.grain = s.scale * precision / 100
	s.starts = []place{{layers[0], certain()}}
	return s, nil
}

// Solve narrows the bounds until they meet, or the budget or the memory is spent. If ctx ends once there
// are bounds, it returns those.
func Solve(ctx context.Context, m *Model, options Options) (*Result, error) {
	s, err := newSolver(ctx, m)
	if err != nil {
		return nil, err
	}
	whole := options.Budget * workPerSecond
	s.begin(whole)
	if s.memory.refusal != nil {
		return nil, s.memory.refusal
	}
	s.budget = 0.92 * whole
	if len(options.Probes) > 0 {
		s.budget = 0.8 * whole
	}
	s.narrow(options.Enough)
	r := &Result{Stopped: s.whyStopped()}
	r.Probes = s.probe(options.Probes, 0.12*whole)
	for _, l := range s.layers[1:] {
		if options.Corners && len(l.states) == 1 {
			r.Corners = append(r.Corners, Corner{l.states[0], opening(s.workers[0].best(&l.lower, certain()))})
		}
	}
	// What was found is handed over even after an interrupt.
	s.ctx = context.WithoutCancel(ctx)
	finishing := 0.03 * whole
	if r.Stopped == Interrupted {
		finishing = min(finishing, 0.2*workPerSecond)
	}
	s.conclude(r, options.Detailed, finishing)
	r.UpperBound = max(s.ceiling(), r.Value)
	r.Spent = s.spent / workPerSecond
	return r, nil
}

// begin finds the first bounds.
func (s *solver) begin(budget float64) {
	for _, l := range s.layers {
		l.upper = newPoints(len(l.states), len(l.moves))
		s.spent += objectCost * float64(10+len(l.states))
	}
	s.each(2, func(w *worker, i int) {
		if i == 0 {
			s.adoptBlindPlans(w, 0.1*budget)
		} else {
			s.boundBySeeing(w, 0.1*budget)
		}
	})
	s.survey()
	s.openCorners(0.4 * budget)
}

func (s *solver) goesOn() bool {
	return s.spent < s.budget && s.ctx.Err() == nil && s.memory.refusal == nil
}

func (s *solver) whyStopped() string {
	switch {
	case s.meets(s.floor()):
		return Closed
	case s.ctx.Err() != nil:
		return Interrupted
	case s.memory.refusal != nil:
		return OutOfMemory
	}
	return OutOfBudget
}

// start is the best plan for the reset.
func (s *solver) start() (best *plan) {
	for _, p := range s.layers[0].lower.all {
		if best == nil || p.values[0] > best.values[0] {
			best = p
		}
	}
	return best
}

func (s *solver) floor() float64 { return s.start().values[0] }

func (s *solver) ceiling() float64 { return *s.layers[0].upper.ceiling(0, 0) }

// precision is the share of a value within which its bounds have met.
const precision = 1e-6

func (s *solver) tolerance() float64 { return precision * max(math.Abs(s.floor()), s.scale/1000) }

func (s *solver) meets(value float64) bool { return s.ceiling()-value <= s.tolerance() }
