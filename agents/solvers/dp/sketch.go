package dp

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/peekgym/peekgym/internal/parallel"
)

const (
	// widestRow is the most states that a row of a sketch may have, and mostFill the mean of its factors' rows.
	widestRow, mostFill = 192, 128
	// mostSuccessors bounds the mean length of the rows of a model that is worth ordering.
	mostSuccessors = 32
	// The cores share jobs of so many rows. Memory is counted after each run of them.
	statesPerJob, jobsPerRun = 64, 32
	// cheapTicks is how many ticks for each state are drawn without waiting for GMRES to prove slow.
	cheapTicks = 2
	// shortInterval is the mean interval up to which a sketch is drawn at any discount.
	shortInterval = 32
)

// sketch is a policy's transition matrix without its faint chances, and the factors of that. Where states mix slowly,
// GMRES needs thousands of products; but there rows stay narrow, so a sketch is cheap and makes a good preconditioner.
type sketch struct {
	*problem
	factors *factors
	// inverse roughly solves the equations of the policy that was last drawn. It may be nil.
	inverse func(dst, b []float64)
	// rows are those of the choices in drawn. Few change from one policy to the next.
	drawn    Policy
	rows     [][]mass
	prepared bool
	tracers  []*tracer
}

// update makes the inverse that of a policy, and reports whether its rows and factors fit.
func (s *sketch) update(ctx context.Context, policy Policy) bool {
	if !s.prepared {
		s.prepare()
	}
	s.inverse = nil
	if s.factors == nil || !s.draw(ctx, policy) || !s.factors.decompose(ctx, s.rows, s.hasRoom) {
		return false
	}
	s.inverse = s.factors.solve
	return true
}

// prepare leaves the factors nil if the model is not like a band.
func (s *sketch) prepare() {
	s.prepared = true
	links, workers := 0, min(parallel.Cores(), jobsPerRun)
	for _, m := range s.actions {
		links += 2 * len(m.next)
	}
	if links > 2*mostSuccessors*s.states*len(s.actions) || !s.need("neighbours", 16*links+(64+8*workers)*s.states) {
		return
	}
	if order := s.bandOrder(); order != nil {
		s.factors = newFactors(order)
		s.drawn = make(Policy, s.states)
		s.rows = make([][]mass, s.states)
		for range workers {
			s.tracers = append(s.tracers, &tracer{problem: s.problem, weights: make([]float64, s.states)})
		}
	}
}

func (s *sketch) has(state int, choice Choice) bool {
	return choice.Ticks == s.drawn[state].Ticks && slices.Equal(choice.Controls, s.drawn[state].Controls)
}

// repays reports whether drawing a policy might save time. Long intervals are dear to draw, and their discount makes GMRES quick.
func (s *sketch) repays(policy Policy) bool {
	ticks := 0
	for _, choice := range policy {
		ticks += choice.spelt()
	}
	mean := float64(ticks) / float64(s.states)
	return mean <= shortInterval || math.Pow(s.discount, mean) > 0.97
}

// cheapToUpdate reports whether a sketch is in use, and drawing a policy would take less than the steps of GMRES that it saves.
func (s *sketch) cheapToUpdate(policy Policy) bool {
	if s.inverse == nil {
		return false
	}
	ticks := 0
	for state, choice := range policy {
		if !s.has(state, choice) {
			ticks += choice.spelt()
		}
	}
	return ticks > 0 && ticks <= cheapTicks*s.states
}

// draw brings the rows up to date, and reports whether they fit.
func (s *sketch) draw(ctx context.Context, policy Policy) bool {
	var first int
	var tooWide atomic.Bool
	team := parallel.NewTeam(len(s.tracers), func(worker, job int) {
		start := first + job*statesPerJob
		for state := start; state < min(start+statesPerJob, s.states) && ctx.Err() == nil; state++ {
			if !s.drawRow(s.tracers[worker], state, policy[state]) {
				tooWide.Store(true)
				return
			}
		}
	})
	held := 0
	for ; first < s.states; first += statesPerJob * jobsPerRun {
		team.Run(jobsPerRun)
		for _, row := range s.rows[first:min(first+statesPerJob*jobsPerRun, s.states)] {
			held += 160 + 16*cap(row)
		}
		if !s.need("sketches", 2*held) || tooWide.Load() || ctx.Err() != nil {
			return false
		}
	}
	return true
}

func (s *sketch) drawRow(t *tracer, state int, choice Choice) (fits bool) {
	if s.has(state, choice) {
		return true
	}
	row := t.row(state, choice)
	if len(row) > widestRow {
		return false
	}
	s.rows[state] = append(s.rows[state][:0], row...)
	s.drawn[state] = choice
	return true
}

func (s *sketch) hasRoom(entries int) bool {
	return entries <= mostFill*s.states && s.need("factors", 4*12*entries)
}
