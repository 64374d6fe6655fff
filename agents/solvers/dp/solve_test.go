package dp

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

type given struct{ model *tabular.Model }

func (g *given) Build() (gym.Dynamics, error) { return g.model, nil }

func taskOf(t testing.TB, model *tabular.Model, options gym.Options) *gym.Task {
	task, err := envs.Catalog().With(gym.Entry{ID: "Given", Config: func() gym.Config { return &given{model} }}).Task("Given", options)
	require.NoError(t, err)
	return task
}

func randomRow(random *rand.Rand, outcomes int, endings float64, next func() int) []tabular.Outcome {
	row, sum := make([]tabular.Outcome, outcomes), 0.0
	for i := range row {
		row[i] = tabular.Outcome{Probability: random.ExpFloat64(), Reward: random.NormFloat64(), Next: int32(next()), Ends: random.Float64() < endings}
		sum += row[i].Probability
	}
	for i := range row {
		row[i].Probability /= sum
	}
	return row
}

func solve(t *testing.T, id string, options gym.Options, how Settings) *Solution {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	solution, err := Solve(t.Context(), task, how)
	require.NoError(t, err)
	return solution
}

func column[T any](s *Solution, of func(Decision) T) (all []T) {
	for _, d := range s.States() {
		all = append(all, of(d))
	}
	return all
}

func values(s *Solution) []float64 {
	return column(s, func(d Decision) float64 { return float64(d.Value) })
}

func floatsOf(worths []Worth) (all []float64) {
	for _, w := range worths {
		all = append(all, float64(w))
	}
	return all
}

func TestTheChain(t *testing.T) {
	monitored := []float64{-4.0696, -4.8015, -6.0290, -7.5891, -7.0696}
	for _, c := range []struct {
		options   gym.Options
		values    []float64
		intervals []int
	}{
		{nil, []float64{-1.0573, -1.2799, -1.7720, -2.6371, -4.0573}, []int{1, 1, 1, 1, 1}},
		{gym.Options{"cost": 1}, []float64{-21.0573, -21.2799, -21.7720, -22.6371, -24.0573}, []int{1, 1, 1, 1, 1}},
		{gym.Options{"cost": 1, "sensing": "interval", "fee_timing": "start"}, []float64{-4.9845, -5.6968, -6.9031, -8.4350, -7.9845}, []int{11, 8, 5, 2, 11}},
		{gym.Options{"cost": 1, "sensing": "interval"}, monitored, []int{12, 8, 5, 2, 12}},
		{gym.Options{"cost": 1, "sensing": "skip"}, monitored, []int{12, 8, 5, 2, 12}},
	} {
		for _, search := range []string{"exhaustive", "unimodal"} {
			s := solve(t, "Chain-v0", c.options, Settings{Search: search, Budget: 1})
			require.InDeltaSlice(t, c.values, values(s), 1e-4)
			require.Equal(t, c.intervals, column(s, func(d Decision) int { return int(d.Interval) }))
			require.Equal(t, []any{"null", "null", "null", "null", "restart"}, column(s, func(d Decision) any { return d.Actions[0] }))
			require.True(t, s.Optimal && !s.AtMaxInterval)
		}
	}
	s := solve(t, "ChainInterval-v0", nil, Defaults())
	require.Equal(t, Ticks(10), s.BestClock.Period)
	require.InDelta(t, -5.818, s.BestClock.StartValue, 1e-4)
	require.Contains(t, solve(t, "ChainInterval-v0", gym.Options{"max_interval": 6}, Defaults()).String(), "sit on the bound")
}

// The floors are the best values known, less half of their last digit.
func TestLakes(t *testing.T) {
	for _, c := range []struct {
		options gym.Options
		floors  map[float64]float64
	}{
		{gym.Options{"discount": 0.9}, map[float64]float64{0.001: 0.062425, 0.005: 0.036625, 0.01: 0.024195, 0.05: 0.023075}},
		{gym.Options{"discount": 0.9, "map_name": "hard"}, map[float64]float64{0.001: 0.009265, 0.005: 0.004895, 0.01: 0.003615, 0.05: 0.001445}},
		{gym.Options{"discount": 0.99999, "semi_slippery": true}, map[float64]float64{0.05: 0.8995}},
		{gym.Options{"discount": 0.99999}, map[float64]float64{0.05: 0.0655}},
	} {
		for cost, floor := range c.floors {
			options := gym.Merge(c.options, gym.Options{"sensing": "plan", "cost": cost, "max_interval": 120})
			s := solve(t, "FrozenLake-v1", options, Settings{Budget: 0.3})
			require.GreaterOrEqual(t, s.StartValue, floor, options)
			require.Equal(t, s.Optimal, s.UpperBound == s.StartValue)
			require.GreaterOrEqual(t, s.UpperBound, s.StartValue)
		}
	}
}

func TestMeasuringValue(t *testing.T) {
	for _, cost := range []float64{0, 0.05, 0.15, 0.3} {
		s := solve(t, "MeasuringValue-v0", gym.Options{"sensing": "skip", "cost": cost}, Defaults())
		require.InDelta(t, max(0.8, 1-1.25*cost), s.StartValue, 1e-9)
		require.True(t, s.Optimal)
	}
}

// bruteForce is value iteration over every string that the rules allow, with dense beliefs.
func bruteForce(task *gym.Task, period int) []float64 {
	model, rules := tabular.Of(task.Dynamics), task.Rules
	n := len(model.States)
	var best func(v, belief []float64, ticks, first int) float64
	best = func(v, belief []float64, ticks, first int) float64 {
		value := math.Inf(-1)
		for action := range model.Actions {
			if follower := map[bool]int{true: first, false: model.Idle}[model.Idle == tabular.NoIdle]; ticks > 1 && rules.Sensing == "interval" && action != follower {
				continue
			}
			next, earned, look := make([]float64, n), 0.0, 0.0
			for state, b := range belief {
				if rules.FeeTiming == "start" && ticks == 1 {
					earned -= b * rules.Cost
				} else if rules.FeeTiming == "look" {
					look -= b * rules.Cost
				}
				for _, o := range model.Outcomes(state, action) {
					if earned += b * o.Probability * (o.Reward + bonusOf(rules)); !o.Ends {
						next[o.Next] += rules.Discount * b * o.Probability
						look += rules.Discount * b * o.Probability * v[o.Next]
					}
				}
			}
			if ticks >= period {
				value = max(value, earned+look)
			}
			if ticks < rules.MaxInterval && rules.Sensing != "full" && ticks != period {
				value = max(value, earned+best(v, next, ticks+1, action))
			}
		}
		return value
	}
	v := make([]float64, n)
	for change := 1.0; change > 1e-11; {
		change = 0
		for state := range v {
			x := best(v, tabular.StartIn(state, n), 1, 0)
			change, v[state] = max(change, math.Abs(x-v[state])), x
		}
	}
	return v
}

func TestRandomModelsAgreeWithBruteForce(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 2))
		states, actions := 2+random.IntN(5), 2+random.IntN(2)
		header := tabular.Header{
			States: tabular.Numbered(states), Actions: tabular.Numbered(actions), Starts: tabular.StartIn(0, states),
			Idle: random.IntN(2) - 1, Discount: []float64{0.5, 0.9, 1}[seed%3],
		}
		model := tabular.New(header, func(int, int) []tabular.Outcome {
			row := randomRow(random, 1+random.IntN(3), 0.1, func() int { return random.IntN(states) })
			if header.Discount == 1 {
				row[0].Probability /= 2
				row = append(row, tabular.Outcome{Probability: row[0].Probability, Ends: true})
			}
			return row
		})
		options := gym.Options{
			"sensing": []string{"full", "interval", "plan", "plan"}[seed%4], "cost": []float64{0, 0.05, 0.3, 2}[random.IntN(4)], "max_interval": 4,
			"fee_timing": []string{"look", "start"}[random.IntN(2)], "pricing": []string{"fee", "bonus"}[random.IntN(2)],
		}
		task := taskOf(t, model, options)
		want := bruteForce(task, 0)
		s, err := Solve(t.Context(), task, Settings{Budget: 1})
		require.NoError(t, err)
		require.InDeltaSlice(t, want, values(s), 1e-7, "seed %d", seed)
		require.True(t, s.Optimal, "seed %d", seed)

		own, err := Value(t.Context(), task, column(s, func(d Decision) Choice { return Choice{d.Controls, d.Interval} }))
		require.NoError(t, err)
		require.InDeltaSlice(t, want, floatsOf(own.Values), 1e-7)

		for _, how := range []Settings{{Budget: 3e-5}, {Budget: 1e-9}, {Budget: 1, Search: "unimodal"}} {
			rushed, err := Solve(t.Context(), task, how)
			require.NoError(t, err)
			require.LessOrEqual(t, rushed.StartValue, want[0]+1e-7)
			require.GreaterOrEqual(t, rushed.UpperBound, want[0]-1e-7, "seed %d: the bound holds however short the search", seed)
		}
		if task.Rules.Sensing == "interval" {
			clocks := []float64{bruteForce(task, 1)[0], bruteForce(task, 2)[0], bruteForce(task, 3)[0], bruteForce(task, 4)[0]}
			require.InDelta(t, slices.Max(clocks), s.BestClock.StartValue, 1e-7, "seed %d", seed)
			require.InDelta(t, clocks[0], s.EveryTick.StartValue, 1e-7)
		}
	}
}

func TestDiscountOne(t *testing.T) {
	const model = `{states: [here, end], terminal: [end], actions: {stay: {rewards: %g}, leave: {transitions: {here: %s}, rewards: -3}}}`
	for _, c := range []struct {
		stay, cost float64
		leaveTo    string
		want       any
	}{
		{0, 0, "end", 0.0}, {-1, 0, "end", -3.0}, {0, 1, "end", -4.0}, {0, 0, "here", 0.0},
		{0.5, 0, "end", "state here is not finite"}, {0, 1, "here", "state here is not finite"},
	} {
		task, err := envs.Catalog().Task("Tabular-v0", gym.Options{"model": fmt.Sprintf(model, c.stay, c.leaveTo), "cost": c.cost})
		require.NoError(t, err)
		s, err := Solve(t.Context(), task, Settings{Objective: Total})
		if reason, refused := c.want.(string); refused {
			require.ErrorContains(t, err, reason)
			continue
		}
		require.NoError(t, err)
		require.InDelta(t, c.want, s.StartValue, 1e-9)
	}
	require.InDelta(t, 14.0/17, solve(t, "FrozenLake-v1", gym.Options{"discount": 1}, Defaults()).StartValue, 1e-9)
}

func TestRefusals(t *testing.T) {
	pendulum, _ := envs.Catalog().Task("Pendulum-v1", nil)
	_, err := Solve(t.Context(), pendulum, Defaults())
	require.ErrorContains(t, err, "has no tables")

	chain, _ := envs.Catalog().Task("ChainInterval-v0", gym.Options{"length": 2})
	_, err = Value(t.Context(), chain, []Choice{{[]int32{0}, 1}, {[]int32{0, 1}, 2}})
	require.ErrorContains(t, err, "in state 1 the policy changes its control")

	for _, options := range []gym.Options{{"discount": 1}, {"max_ticks": 5}} {
		_, err = try(t, "ChainInterval-v0", options, Settings{Search: "unimodal"})
		require.ErrorContains(t, err, "use the search exhaustive")
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Solve(ctx, chain, Defaults())
	require.ErrorIs(t, err, context.Canceled)
}

func bonusOf(rules gym.Rules) float64 {
	if rules.Pricing == "bonus" {
		return rules.Cost
	}
	return 0
}
