package dp

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/gmres"
)

// shape draws a state that may follow an action.
type shape func(random *rand.Rand, states, state, action int) int

func scattered(random *rand.Rand, states, _, _ int) int { return random.IntN(states) }

func ring(random *rand.Rand, states, state, _ int) int {
	return (state + states - 1 + random.IntN(5)) % states
}

func band(random *rand.Rand, states, state, _ int) int {
	return min(max(state-3+random.IntN(7), 0), states-1)
}

func wearing(random *rand.Rand, states, state, _ int) int { return min(state+random.IntN(4), states-1) }

func replaceable(random *rand.Rand, states, state, action int) int {
	if action == 3 {
		return 0
	}
	return wearing(random, states, state, action)
}

var slowShapes = map[string]shape{"ring": ring, "band": band, "wearing": wearing, "replaceable": replaceable}

// model has four actions, with four outcomes each.
func (s shape) model(states, idle int, discount float64) *tabular.Model {
	random := rand.New(rand.NewPCG(1, 1))
	header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(4), Starts: tabular.StartIn(0, states), Discount: discount, Idle: idle}
	return tabular.New(header, func(state, action int) []tabular.Outcome {
		return randomRow(random, 4, 0, func() int { return s(random, states, state, action) })
	})
}

// renumbered is the same model with its states in a random order.
func renumbered(model *tabular.Model) *tabular.Model {
	old := rand.New(rand.NewPCG(2, 2)).Perm(len(model.States))
	number, header := make([]int32, len(old)), model.Header
	header.Starts = make([]float64, len(old))
	for state, was := range old {
		number[was] = int32(state)
		header.Starts[state] = model.Starts[was]
	}
	return tabular.New(header, func(state, action int) []tabular.Outcome {
		row := slices.Clone(model.Outcomes(old[state], action))
		for i := range row {
			row[i].Next = number[row[i].Next]
		}
		return row
	})
}

// mostlyAlike has 11 actions, few of which have a row of their own in any state.
func mostlyAlike(states int, discount, endings float64) *tabular.Model {
	random := rand.New(rand.NewPCG(3, 3))
	draw := func() []tabular.Outcome {
		return randomRow(random, 9, endings, func() int { return random.IntN(states) })
	}
	common := make([][]tabular.Outcome, states)
	for state := range common {
		common[state] = draw()
	}
	header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(11), Starts: tabular.StartIn(0, states), Discount: discount, Idle: tabular.NoIdle}
	return tabular.New(header, func(state, _ int) []tabular.Outcome {
		if random.IntN(8) == 0 {
			return draw()
		}
		return common[state]
	})
}

func meteredProblem(t *testing.T, task *gym.Task) (context.Context, *problem) {
	p, err := newProblem(task)
	require.NoError(t, err)
	ctx, stop := p.metered(t.Context())
	t.Cleanup(func() { stop(nil) })
	return ctx, p
}

// plainValues solves from no guess and to the end, with compressed rows and no preconditioner.
func plainValues(t *testing.T, task *gym.Task, shortest, longest Ticks) (values []float64, start float64) {
	ctx, p := meteredProblem(t, task)
	require.NoError(t, p.findHeld(ctx))
	v := p.intervals(shortest, longest)
	v.layouts, v.tooWide, v.reachesOut = layouts{}, true, true
	_, err := v.solve(ctx, math.Inf(-1))
	require.NoError(t, err)
	return v.values, p.startValue(v.values)
}

func requirePlainAnswer(t *testing.T, model *tabular.Model, cost float64) {
	const longest = 6
	task := taskOf(t, model, gym.Options{"sensing": "interval", "cost": cost, "max_interval": longest})
	solution, err := Solve(t.Context(), task, Defaults())
	require.NoError(t, err)
	values, _ := plainValues(t, task, 1, longest)
	require.InDeltaSlice(t, values, column(solution, func(d Decision) float64 { return float64(d.Value) }), 1e-7)

	var clocks []float64
	for period := Ticks(1); period <= longest; period++ {
		_, value := plainValues(t, task, period, period)
		clocks = append(clocks, value)
	}
	require.InDelta(t, slices.Max(clocks), solution.BestClock.StartValue, 1e-7)
	require.InDelta(t, clocks[solution.BestClock.Period-1], solution.BestClock.StartValue, 1e-7)
}

func TestSlowModelsGetThePlainAnswer(t *testing.T) {
	for name, shape := range slowShapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requirePlainAnswer(t, shape.model(900, 0, 0.995), 1)
			requirePlainAnswer(t, renumbered(shape.model(900, tabular.NoIdle, 0.995)), 0.3)
		})
	}
}

func TestLongIntervalsAreFoundOnALargeModel(t *testing.T) {
	task := taskOf(t, shape(ring).model(400, 0, 0.998), gym.Options{"sensing": "interval", "cost": 4})
	solution, err := Solve(t.Context(), task, Defaults())
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(solution.States(), func(d Decision) bool { return d.Interval > 32 && d.Interval != Never }))
	values, _ := plainValues(t, task, 1, Never)
	require.InDeltaSlice(t, values, column(solution, func(d Decision) float64 { return float64(d.Value) }), 1e-7)
}

func TestBundlesGetThePlainAnswer(t *testing.T) {
	for _, model := range []*tabular.Model{mostlyAlike(300, 0.9, 0), mostlyAlike(300, 1, 0.15)} {
		_, p := meteredProblem(t, taskOf(t, model, gym.Options{"sensing": "interval"}))
		require.NotNil(t, p.layOut().bundles)
		requirePlainAnswer(t, model, 0.2)
	}
}

func TestContractionBoundsTheChanceOfGoingOn(t *testing.T) {
	ctx, p := meteredProblem(t, taskOf(t, mostlyAlike(300, 1, 0.15), gym.Options{"sensing": "interval"}))
	most := 0.0
	for _, m := range p.actions {
		chances, next := filled(p.states, 1), make([]float64, p.states)
		for range 3 {
			m.multiply(next, 1, chances)
			chances, next = next, chances
		}
		most = max(most, slices.Max(chances))
	}
	require.Less(t, most, 0.99)
	require.InDelta(t, most, p.intervals(3, 8).contraction(ctx), 1e-12)
}

func TestASketchNearlySolvesASlowModel(t *testing.T) {
	const states = 2000
	for name, shape := range slowShapes {
		for _, ticks := range []Ticks{1, 5} {
			t.Run(fmt.Sprint(name, ticks), func(t *testing.T) {
				ctx, p := meteredProblem(t, taskOf(t, renumbered(shape.model(states, 0, 0.999)), gym.Options{"sensing": "interval"}))
				decisions := make([]decision, states)
				for state := range decisions {
					decisions[state] = decision{int32(state % 4), ticks}
				}
				e, policy := p.evaluator(), p.policyOf(decisions)
				e.use(policy)
				require.True(t, e.sketch.update(ctx, policy))

				g, residual := gmres.Round{Apply: e.advance, Inverse: e.sketch.inverse, Size: 24}, make([]float64, states)
				values, goal := make([]float64, states), 1e-6*floats.Norm(e.equations.b, 2)
				require.False(t, g.Improve(ctx, values, e.equations.b, goal))
				e.equations.residual(residual, values)
				require.Less(t, floats.Norm(residual, 2), 2*goal)
			})
		}
	}
}

func TestAModelThatMixesAtOnceIsNotSketched(t *testing.T) {
	_, p := meteredProblem(t, taskOf(t, shape(scattered).model(2000, 0, 0.999), nil))
	require.Nil(t, p.bandOrder())
}

func TestTheSearchBeginsWithItsWholeBudget(t *testing.T) {
	ctx, p := meteredProblem(t, taskOf(t, shape(ring).model(50, 0, 0.9), gym.Options{"sensing": "plan", "cost": 0.1}))
	start, err := p.optimum(ctx, false)
	require.NoError(t, err)
	p.clocks(ctx, start)
	require.Equal(t, int(workPerSecond), p.crew(1).planner(start).crew.remaining(1))
}
