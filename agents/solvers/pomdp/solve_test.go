package pomdp

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

func randomRows(random *rand.Rand, rows, columns, draws int) (first, picks []int32, chances []float64) {
	first = []int32{0}
	for range rows {
		row := make([]float64, columns)
		for range draws {
			row[random.IntN(columns)] += random.Float64() + 0.1
		}
		for pick, weight := range row {
			if weight > 0 {
				picks, chances = append(picks, int32(pick)), append(chances, weight/floats.Sum(row))
			}
		}
		first = append(first, int32(len(picks)))
	}
	return first, picks, chances
}

// randomModel is sparse enough, with few draws, to fall into several layers.
func randomModel(seed uint64, states, draws int, discount float64) *Model {
	random := rand.New(rand.NewPCG(seed, 0))
	read := func(readings int) *tabular.Readings {
		r := &tabular.Readings{}
		r.First, r.Reading, r.Chance = randomRows(random, states, readings, draws)
		return r
	}
	m := &Model{Discount: discount, Starts: make([]float64, states), Phases: []Phase{{}}, AtReset: read(1)}
	m.Starts[0], m.Starts[1] = 0.5, 0.5
	for control := range 2 {
		var t tabular.Table
		t.First, t.Next, t.Chance = randomRows(random, states, states, draws)
		for range states {
			t.Reward = append(t.Reward, random.Float64()*2-1)
		}
		m.Tables = append(m.Tables, t)
		m.Effects = append(m.Effects, Effect{control, read(2)})
		m.Phases[0].Moves = append(m.Phases[0].Moves, Move{Effect: control})
	}
	return m
}

func (m *Model) after(masses []float64, control int, reading int32) []float64 {
	next := make([]float64, len(masses))
	for state, mass := range masses {
		m.outcomes(control, int32(state), func(to int32, weight float64) {
			readings, chances := m.Effects[control].row(to)
			for k := range readings {
				if readings[k] == reading {
					next[to] += mass * weight * chances[k]
				}
			}
		})
	}
	return next
}

// search tries every control after every history, or else follows a controller from a node.
func (m *Model) search(masses []float64, ticks int, c *Controller, node int) float64 {
	if ticks == 0 || floats.Sum(masses) == 0 {
		return 0
	}
	best := math.Inf(-1)
	for control := range m.Tables {
		if c != nil && c.Nodes[node].Move != control {
			continue
		}
		value := floats.Dot(masses, m.Tables[control].Reward)
		for reading := range int32(2) {
			value += m.search(m.after(masses, control, reading), ticks-1, c, c.follow(node, reading))
		}
		best = max(best, value)
	}
	return best
}

func (c *Controller) follow(node int, reading int32) int {
	if c == nil {
		return 0
	}
	for _, branch := range c.Nodes[node].Branches {
		if slices.Contains(branch.Readings, reading) {
			return branch.Next
		}
	}
	return 0
}

func TestBoundsEncloseTheDiscountedOptimum(t *testing.T) {
	const discount, ticks = 0.3, 7
	beyond := math.Pow(discount, ticks) / (1 - discount)
	for seed := range uint64(16) {
		m := randomModel(seed, 3+int(seed%4), 1+int(seed%3), discount)
		want := m.search(m.Starts, ticks, nil, 0)
		for _, budget := range []float64{1e-9, 0.001, 1} {
			r, err := Solve(t.Context(), m, Options{Budget: budget, Detailed: true})
			require.NoError(t, err)
			require.LessOrEqual(t, r.Value, want+beyond)
			require.GreaterOrEqual(t, r.UpperBound, want-beyond)
			require.True(t, r.Stopped == Closed || budget < 1)
			for _, c := range append(r.Sketches, r.Controller) {
				require.LessOrEqual(t, c.Value, m.search(m.Starts, ticks, c, c.follow(0, 0))+beyond)
			}
		}
	}
}

// Whatever is cut short, no run's controller may beat another's bound, and each earns its value.
func TestRunsOfAnyLengthAgreeNearDiscountOne(t *testing.T) {
	for seed := range uint64(6) {
		m := randomModel(seed, 5, 2, []float64{0.9, 0.99, 0.9999}[seed%3])
		lower, upper := math.Inf(-1), math.Inf(1)
		for _, budget := range []float64{1e-5, 0.002, 0.05} {
			r, err := Solve(t.Context(), m, Options{Budget: budget})
			require.NoError(t, err)
			earned, err := Value(t.Context(), m, r.Controller)
			require.NoError(t, err)
			require.LessOrEqual(t, r.Value, earned+1e-5)
			lower, upper = max(lower, earned), min(upper, r.UpperBound)
		}
		require.LessOrEqual(t, lower, upper+1e-9)
		require.Less(t, upper-lower, 0.02/(1-m.Discount))
	}
}

func TestMixturesAreExactAndAsLowAsALinearProgramFinds(t *testing.T) {
	const states, count = 4, 40
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() []float64 {
		masses := []float64{random.Float64(), random.Float64(), random.Float64(), random.Float64()}
		floats.Scale(1/floats.Sum(masses), masses)
		return masses
	}
	p := newPoints(states, 1)
	columns, costs := mat.NewDense(states, states+count, nil), make([]float64, states+count)
	for state := range states {
		columns.Set(state, state, 1)
	}
	for i := states; i < states+count; i++ {
		masses := draw()
		costs[i] = floats.Dot(masses, masses) - 1
		columns.SetCol(i, masses)
		p.add(normalised(masses), mixture{}, costs[i:i+1], 0)
	}
	w := &worker{dense: make([]float64, states), after: make([]float64, states)}
	lowest := 0
	for range 100 {
		masses := draw()
		w.child = normalised(masses)
		mixed, sum, cost := w.mix(&p, nil, 1e-9), make([]float64, states), 0.0
		for i, pick := range mixed.picks {
			require.Positive(t, mixed.weights[i])
			floats.AddScaled(sum, mixed.weights[i], mat.Col(nil, int(pick), columns))
			cost += mixed.weights[i] * costs[pick]
		}
		require.InDeltaSlice(t, masses, sum, 1e-13)
		least, _, err := lp.Simplex(costs, columns, masses, 1e-12, nil)
		require.NoError(t, err)
		require.InDelta(t, least, cost, 0.02)
		if cost < least+1e-7 {
			lowest++
		}
	}
	require.Greater(t, lowest, 90)
}

func TestTheHeapStaysWithinWhatIsReserved(t *testing.T) {
	heap := func() int {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	m, reserved, used := randomModel(1, 40, 12, 0.95), 0, 0
	ctx := gym.WithReserve(context.Background(), func(bytes int) error {
		reserved += bytes
		return nil
	})
	before := heap()
	_, err := Solve(ctx, m, Options{Budget: 0.4, Enough: func(_, _ float64) bool {
		used = heap() - before
		require.Less(t, used, reserved)
		return false
	}})
	require.NoError(t, err)
	require.Less(t, reserved, 5*used)
}
