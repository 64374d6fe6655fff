package dp

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const (
	// A bearing wears so slowly that looks are best 170 ticks apart.
	bearing = `{states: [ok, worn, failed], discount: 0.9995, idle: run, actions: {
		run: {transitions: {ok: {ok: 0.999, worn: 0.001}, worn: {worn: 0.998, failed: 0.002}}, rewards: {failed: -20}},
		repair: {transitions: {worn: ok, failed: ok}, rewards: -100}}}`
	// Mending a new blade is a mistake, of the given size.
	blade = `{states: [new, worn, dead], discount: 0.9, actions: {
		run: {transitions: {new: {new: 0.9, worn: 0.1}, worn: {worn: 0.8, dead: 0.2}}, rewards: [1, 0.5, 0]},
		mend: {transitions: {worn: new, dead: new}, rewards: [%g, -2, -2]}}}`
)

func model(text string, options gym.Options) gym.Options {
	return gym.Merge(options, gym.Options{"model": strings.ReplaceAll(text, "\t", " ")})
}

func try(t *testing.T, id string, options gym.Options, how Settings) (*Solution, error) {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	return Solve(t.Context(), task, how)
}

func TestThereIsNoCapUnlessOneIsGiven(t *testing.T) {
	priced := gym.Options{"sensing": "interval", "cost": 50}
	s := solve(t, "Tabular-v0", model(bearing, priced), Defaults())
	require.InDelta(t, -1066.69, s.StartValue, 0.005)
	require.True(t, s.Optimal)
	require.Equal(t, Ticks(170), s.BestClock.Period)
	require.Contains(t, s.String(), "A max_interval of 171 or more plays it")

	enough := solve(t, "Tabular-v0", model(bearing, gym.Merge(priced, gym.Options{"max_interval": s.MaxInterval})), Defaults())
	require.InEpsilon(t, s.StartValue, enough.StartValue, 1e-9)
	capped := solve(t, "Tabular-v0", model(bearing, gym.Merge(priced, gym.Options{"max_interval": 32})), Defaults())
	require.InDelta(t, -3308, capped.StartValue, 1)
	require.Contains(t, capped.String(), "within max_interval=32")
}

func TestNeverLookingAgain(t *testing.T) {
	s := solve(t, "Chain-v0", gym.Options{"sensing": "interval", "cost": 1e6}, Defaults())
	require.InDelta(t, -10.4238, s.StartValue, 1e-4)
	require.Equal(t, Never, s.BestClock.Period)
	text, err := json.Marshal(s.States()[4])
	require.NoError(t, err)
	require.Contains(t, string(text), `"actions":["restart"],"controls":[1],"interval":null`)

	s = solve(t, "Chain-v0", gym.Options{"sensing": "skip", "cost": 50}, Settings{Budget: 0.3})
	require.InDelta(t, -5.995, s.StartValue, 5e-4)
	capped := solve(t, "Chain-v0", gym.Options{"sensing": "skip", "cost": 50, "max_interval": 32}, Settings{Budget: 0.3})
	require.Less(t, capped.StartValue, -17.0)
	require.Equal(t, s.UpperBound, capped.UpperBound, "skip forces no look, whatever the cap")
	require.False(t, capped.Optimal)

	require.InDelta(t, -0.00374, solve(t, "Chain-v0", gym.Options{"sensing": "skip", "cost": 1, "p_up": 0.02}, Defaults()).StartValue, 1e-5)
	lake := solve(t, "FrozenLake-v1", gym.Options{"map_name": "8x8", "sensing": "skip", "cost": 0.01}, Defaults())
	require.GreaterOrEqual(t, lake.StartValue, 0.3036)
}

func TestALargePenaltyBlursNothing(t *testing.T) {
	for _, penalty := range []float64{-2, -1e9, -1e20, -1e90} {
		require.InDelta(t, 7.57639, solve(t, "Tabular-v0", model(fmt.Sprintf(blade, penalty), nil), Defaults()).StartValue, 1e-5)
	}
	lake := solve(t, "FrozenLake-v1", gym.Options{"map_name": "8x8", "reward_schedule": []float64{1, -1e9, 0}}, Defaults())
	require.InDelta(t, 0.3747, lake.StartValue, 5e-5)
}

func TestWhatArithmeticCannotDeliverIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"a rare ending": `{states: [a, b, end], terminal: end, actions: {wait: {transitions: {a: {a: 0.5, b: 0.5, end: 1e-18}, b: {a: 1, end: 1e-18}}, rewards: -1}}}`,
		"a rare win": `{states: [a, b, won, lost], terminal: {won: 1, lost: 0}, actions: {
			swap: {transitions: {a: {b: 1, won: 1e-17, lost: 1e-17}, b: {a: 1, won: 1e-17, lost: 1e-17}}}}}`,
		"a rare win beside a quick exit": `{states: [a, b, won, lost], terminal: {won: 1, lost: 0}, actions: {
			quit: {transitions: {a: lost, b: lost}, rewards: 0.1}, swap: {transitions: {a: {b: 1, won: 1e-17}, b: {a: 1, won: 1e-17}}}}}`,
		"rewards that cancel": `{states: [a, b, c, end], terminal: end, actions: {go: {transitions: {a: b, b: c, c: end}, rewards: {a: 1e20, b: 1, c: -1e20}}}}`,
	} {
		for _, sensing := range []string{"full", "interval", "skip"} {
			_, err := try(t, "Tabular-v0", model(text, gym.Options{"sensing": sensing}), Defaults())
			require.ErrorContains(t, err, "floating point cannot give", name)
		}
	}
	const cancelling = `{states: [a, b, c], actions: {go: {transitions: {a: b, b: c}, rewards: {a: 1e20, b: 1, c: -1e20}}}}`
	_, err := try(t, "Tabular-v0", model(cancelling, gym.Options{"max_ticks": 3}), Defaults())
	require.ErrorContains(t, err, "floating point cannot give")
	_, err = try(t, "ChainInterval-v0", gym.Options{"discount": 1 - 1e-12}, Defaults())
	require.ErrorContains(t, err, "floating point cannot give")
	// The long-run average is -0.28331 a tick.
	require.InDelta(t, -0.28331, 1e-7*solve(t, "ChainInterval-v0", gym.Options{"discount": 1 - 1e-7}, Defaults()).StartValue, 1e-5)
}

func TestAnUnreachableTrapIsLeftOut(t *testing.T) {
	const text = `{states: [here, end, trap], terminal: end, actions: {go: {transitions: {here: end}, rewards: {here: 2, trap: -1}}}}`
	s := solve(t, "Tabular-v0", model(text, gym.Options{"sensing": "interval", "cost": 1}), Defaults())
	require.InDelta(t, 2, s.StartValue, 1e-12)
	require.True(t, math.IsNaN(float64(s.States()[2].Value)))
	require.Contains(t, s.String(), "(unreachable)")
}

func TestACycleDoesNotHideThatLongerIsWorse(t *testing.T) {
	const text = `{states: [a, b, end], terminal: end, actions: {
		turn: {transitions: {a: b, b: a}, rewards: {a: -0.1}}, leave: {transitions: {a: end, b: end}, rewards: {a: -9, b: -1}}}}`
	s := solve(t, "Tabular-v0", model(text, gym.Options{"sensing": "interval", "cost": 0.5}), Defaults())
	require.InDelta(t, -1.6, s.StartValue, 1e-12)
	require.True(t, s.Optimal)
}

func TestBlindIdlingIsNotOverlooked(t *testing.T) {
	// Taking turns costs nothing for ever, which no held action does.
	const text = `{states: [a, b, end], terminal: end, actions: {
		left: {transitions: {a: b, b: end}, rewards: {b: -3}}, right: {transitions: {a: end, b: a}, rewards: {a: -3}}}}`
	require.GreaterOrEqual(t, solve(t, "Tabular-v0", model(text, gym.Options{"sensing": "skip", "cost": 1}), Settings{Budget: 0.01}).UpperBound, 0.0)
}

func TestTheSameQuestionGetsTheSameAnswer(t *testing.T) {
	options, how := gym.Options{"sensing": "plan", "cost": 5, "max_interval": 60}, Settings{Budget: 0.02}
	first := solve(t, "Chain-v0", options, how)
	require.False(t, first.Optimal, "the budget ends this search")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	how.AsPlayed, how.SkipClocks = true, true
	second := solve(t, "Chain-v0", options, how)
	require.Equal(t, first.States(), second.States())
	require.Equal(t, first.UpperBound, second.UpperBound)
}

func TestObjectives(t *testing.T) {
	for _, c := range []struct {
		id        string
		options   gym.Options
		how       Settings
		objective string
		value     float64
	}{
		{"ChainInterval-v0", nil, Settings{}, Discounted, -4.98448},
		{"ChainInterval-v0", nil, Settings{AsPlayed: true}, Discounted, -4.98448},
		{"ChainInterval-v0", gym.Options{"max_ticks": 1e12}, Settings{}, Horizon, -4.98448},
		{"ChainInterval-v0", gym.Options{"max_ticks": 20}, Settings{Objective: Discounted}, Discounted, -4.98448},
		{"Chain-v0", gym.Options{"sensing": "interval", "cost": 1, "max_ticks": 20}, Settings{}, Horizon, -1.84020},
		{"Chain-v0", gym.Options{"sensing": "skip", "cost": 1, "max_decisions": 20}, Settings{Budget: 1}, Horizon, -1.84020},
		{"Chain-v0", gym.Options{"sensing": "interval", "cost": 1, "max_ticks": 40, "discount": 1}, Settings{}, Horizon, -9.00420},
		{"MeasuringValue-v0", nil, Settings{}, Total, 1},
		{"MeasuringValue-v0", nil, Settings{AsPlayed: true}, Horizon, 1},
	} {
		s := solve(t, c.id, c.options, c.how)
		require.Equal(t, c.objective, s.Objective, c)
		require.InDelta(t, c.value, s.StartValue, 1e-5, c)
	}
	for cause, c := range map[string]struct {
		options   gym.Options
		objective string
	}{
		"needs discount=1": {nil, Total}, "needs a discount below 1": {gym.Options{"discount": 1}, Discounted},
		"needs max_ticks": {gym.Options{"max_ticks": 0}, Horizon}, "a limit on decisions": {gym.Options{"max_decisions": 5}, ""},
		"more than the solver can plan": {gym.Options{"max_ticks": 1e9, "discount": 1}, ""},
	} {
		_, err := try(t, "ChainInterval-v0", c.options, Settings{Objective: c.objective})
		require.ErrorContains(t, err, cause)
	}
}

// taxed changes the rewards behind its tables' back.
type taxed struct{ *tabular.Model }

func (d *taxed) Build() (gym.Dynamics, error) { return d, nil }

func (d *taxed) Tick(b *gym.Block) {
	d.Model.Tick(b)
	for i, state := range b.State[0] {
		if state == 3 {
			b.Reward[i]--
		}
	}
}

type pricey struct {
	given
	Cost float64 `json:"cost" doc:"the price of a spare part"`
}

func TestTasksThatWouldBeMisreadAreRefused(t *testing.T) {
	chain, err := envs.Catalog().Task("Chain-v0", nil)
	require.NoError(t, err)
	tables := tabular.Of(chain.Dynamics)
	catalog := envs.Catalog().With(
		gym.Entry{ID: "Taxed", Config: func() gym.Config { return &taxed{tables} }},
		gym.Entry{ID: "Pricey", Config: func() gym.Config { return &pricey{given: given{tables}} }})
	task, err := catalog.Task("Taxed", nil)
	require.NoError(t, err)
	_, err = Solve(t.Context(), task, Defaults())
	require.ErrorContains(t, err, "has a Tick of its own")
	_, err = catalog.Task("Pricey", nil)
	require.ErrorContains(t, err, `declares an option "cost"`)
}
