package dp

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

// agreesWithAGrid solves at the ends of each range, and within it.
func (c *trial) agreesWithAGrid(changes gym.Options) {
	high := min(2*c.scale, 1e12)
	at := func(price float64) gym.Options { return gym.Merge(changes, gym.Options{"cost": price}) }
	build := func(price float64) (*gym.Task, error) { return c.task(at(price)), nil }
	prices, err := SweepPrices(c.Context(), build, 0, high, Settings{Objective: c.objective, Budget: 0.01})
	c.answered(err)
	require.True(c, prices.Optimal && !prices.Merged)
	from := 0.0
	for _, r := range prices.Ranges {
		require.Equal(c, from, r.From)
		require.Less(c, r.From, r.To)
		require.Zero(c, r.Loss)
		for _, share := range []float64{0, 0.01, 0.5, 1} {
			s, err := Solve(c.Context(), c.task(at(min(r.From+share*(r.To-r.From), high))), Settings{Objective: c.objective, Budget: 0.01, SkipClocks: true})
			c.answered(err)
			delta := 1e-8 * (math.Abs(r.ValueFrom) + math.Abs(r.ValueTo) + c.scale)
			require.InDelta(c, s.StartValue, r.ValueFrom+share*(r.ValueTo-r.ValueFrom), delta)
		}
		from = r.To
	}
	require.Equal(c, high, from)
}

func TestPricesAgreeWithAGrid(t *testing.T) {
	eachEndless(t, *trials/5, 5, func(c *trial) {
		changes := gym.Options{"sensing": "interval", "max_interval": 4, "pricing": pick(c.random, "fee", "bonus")}
		c.agreesWithAGrid(changes)
		c.objective = "auto"
		changes["discount"], changes["sensing"] = 0.9, pick(c.random, "interval", "plan")
		c.agreesWithAGrid(changes)
		changes["discount"], changes["max_ticks"] = pick(c.random, 0.9, 1), 6
		c.agreesWithAGrid(changes)
	}, 114, 401, 489, 498)
}

func TestTheChainsPrices(t *testing.T) {
	build := func(cost float64) (*gym.Task, error) {
		return envs.Catalog().Task("ChainInterval-v0", gym.Options{"cost": cost})
	}
	prices, err := SweepPrices(t.Context(), build, 0.5, 1, Defaults())
	require.NoError(t, err)
	require.Len(t, prices.Ranges, 8)
	for i, r := range prices.Ranges {
		require.Equal(t, i > 0, r.Changed > 0)
		for _, price := range []float64{r.From + 1e-7, r.To - 1e-7} {
			for state, d := range solve(t, "ChainInterval-v0", gym.Options{"cost": price}, Settings{SkipClocks: true}).States() {
				require.Equal(t, Step{d.State, d.Actions, d.Controls, d.Interval}, r.Plan[state])
			}
		}
	}
	_, err = SweepPrices(t.Context(), build, 1, 1, Defaults())
	require.ErrorContains(t, err, "must rise")
}

func TestMergedPricesSayWhatTheyLose(t *testing.T) {
	t.Parallel()
	build := func(cost float64) (*gym.Task, error) {
		return envs.Catalog().Task("Tabular-v0", model(bearing, gym.Options{"sensing": "interval", "cost": cost}))
	}
	prices, err := SweepPrices(t.Context(), build, 0, 200, Defaults())
	require.NoError(t, err)
	require.True(t, prices.Merged)
	require.Len(t, prices.Ranges, maxPieces)
	require.Contains(t, prices.String(), "were merged")
	for _, r := range prices.Ranges[:20] {
		task, err := build(r.To)
		require.NoError(t, err)
		s, err := Solve(t.Context(), task, Settings{SkipClocks: true})
		require.NoError(t, err)
		require.InDelta(t, s.StartValue, r.ValueTo, r.Loss+1e-6)
	}
}

func TestPricesWhereFreeLooksNeverEnd(t *testing.T) {
	const text = `{states: [out, home], actions: {rest: {rewards: {out: -1}}, walk: {transitions: {out: {out: 0.75, home: 0.25}}, rewards: -1}}}`
	for objective, options := range map[string]gym.Options{
		Total: {"sensing": "interval"}, Average: {"sensing": "full"}, "": {"sensing": "full", "pricing": "bonus"},
	} {
		build := func(cost float64) (*gym.Task, error) {
			return envs.Catalog().Task("Tabular-v0", model(text, gym.Merge(options, gym.Options{"cost": cost})))
		}
		prices, err := SweepPrices(t.Context(), build, 0, 1, Defaults())
		require.NoError(t, err)
		require.Equal(t, cmp.Or(objective, Total), prices.Objective)
		task, err := build(1)
		require.NoError(t, err)
		s, err := Solve(t.Context(), task, Defaults())
		require.NoError(t, err)
		require.InDelta(t, s.StartValue, prices.Ranges[len(prices.Ranges)-1].ValueTo, 1e-9)
	}
}
