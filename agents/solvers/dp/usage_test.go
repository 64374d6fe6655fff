package dp

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// valueIsRewardsLessFees gives each action one reward, whatever the state, so that the uses say what is earned.
func (c *trial) valueIsRewardsLessFees(changes gym.Options) {
	rewards := make([]float64, len(c.header.Actions))
	for action := range rewards {
		rewards[action] = c.scale * c.random.NormFloat64()
		for _, byAction := range c.rows {
			for i := range byAction[action] {
				byAction[action][i].Reward = rewards[action]
			}
		}
	}
	p, err := newProblem(c.task(changes))
	require.NoError(c, err)
	ctx, stop := p.metered(c.Context())
	defer stop(nil)
	objective, err := p.pose(c.task(changes), Settings{Objective: c.objective})
	require.NoError(c, err)
	choices := c.mutated(c.solve(changes), 0.7)
	policy, err := p.spellAll(choices)
	require.NoError(c, err)
	u := p.usage(ctx, objective, Schedule{policy}, c.task(changes).Fees.AtStart)
	if u == nil && objective == Average {
		_, squarings := denseLimit(denseOptions(c.task(changes), choices))
		require.Greater(c, math.Exp2(float64(squarings)), 1e11, "only a policy that takes ages to settle goes uncounted")
		return
	}
	require.NotNil(c, u)
	earned := -float64(u.Fees)
	for action, use := range u.Actions {
		earned += rewards[action] * float64(use.Uses)
	}
	require.InDelta(c, c.value(choices, changes), earned, 1e-8*(float64(u.Fees)+c.scale*max(1, float64(u.Ticks))))
}

func TestAValueIsRewardsLessFees(t *testing.T) {
	law(t, func(c *trial) {
		if c.options["sensing"] != "skip" {
			c.options["fee_timing"] = pick(c.random, "look", "start")
		}
		c.valueIsRewardsLessFees(nil)
		c.valueIsRewardsLessFees(gym.Options{"discount": 1, "max_ticks": 9})
	})
}

func TestAnAverageIsRewardsLessFees(t *testing.T) {
	eachEndless(t, *trials/2, 6, func(c *trial) { c.valueIsRewardsLessFees(nil) }, 275)
}

// On a large model the counts are moved as vectors.
func TestALargeModelsValueIsRewardsLessFees(t *testing.T) {
	t.Parallel()
	for _, shape := range []shape{ring, scattered} {
		const states = 2 * manyStates
		model := shape.model(states, 0, 0.99)
		c := &trial{T: t, random: rand.New(rand.NewPCG(1, 2)), header: model.Header, scale: 1, options: gym.Options{"sensing": "interval", "cost": 0.1}}
		c.header.Starts = filled(states, 1.0/states)
		c.rows = make([][][]tabular.Outcome, states)
		for state := range c.rows {
			for action := range model.Actions {
				c.rows[state] = append(c.rows[state], slices.Clone(model.Outcomes(state, action)))
			}
		}
		c.valueIsRewardsLessFees(nil)
		c.valueIsRewardsLessFees(gym.Options{"sensing": "full"})
		c.valueIsRewardsLessFees(gym.Options{"discount": 1, "max_ticks": 20})
	}
}

func TestEndlessUsesAreNull(t *testing.T) {
	const text = `{states: [out, home], actions: {rest: {rewards: {out: -1}}, walk: {transitions: {out: {out: 0.75, home: 0.25}}, rewards: -1}}}`
	s := solve(t, "Tabular-v0", model(text, nil), Defaults())
	require.InDelta(t, 4, float64(s.Expected.Actions[1].Uses), 1e-12)
	require.True(t, math.IsInf(float64(s.Expected.Actions[0].Uses), 1))
	require.Contains(t, s.String(), "looks infinite, fees 0; rest infinite, walk 4")
	listing, err := json.Marshal(s)
	require.NoError(t, err)
	require.Contains(t, string(listing), `"expected":{"per":"episode","ticks":null,"looks":null,"fees":0,"actions":[{"action":"rest","uses":null}`)
	require.Contains(t, string(listing), `"states":[{"state":"out"`)
	summary, err := json.Marshal(s.Summary)
	require.NoError(t, err)
	require.NotContains(t, string(summary), "states")
}

func TestUsesBesideADiscount(t *testing.T) {
	s := solve(t, "ChainInterval-v0", nil, Defaults())
	require.InDelta(t, 20, float64(s.Expected.Ticks), 1e-9)
	long := solve(t, "ChainInterval-v0", gym.Options{"max_ticks": 100_000}, Defaults()).Expected
	require.Equal(t, PerEpisode, long.Per)
	require.InDelta(t, float64(long.Looks)/1e5, float64(s.Expected.LongRun.Looks), 1e-4)
	for _, how := range []Settings{{SkipClocks: true}, {SkipUsage: true}} {
		require.Nil(t, solve(t, "ChainInterval-v0", nil, how).Expected)
	}
}
