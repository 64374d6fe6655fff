//go:build heavy

// These solve large grids, which takes a minute.
package planner

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func play(t *testing.T, trainer agents.Trainer, id string, options gym.Options) *agents.Episodes {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	tensors, err := trainer.Train(t.Context(), &agents.Run{Source: agents.Local(task)})
	require.NoError(t, err)
	policy, err := trainer.Policy(task, tensors)
	require.NoError(t, err)
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), policy, 1000, 0)
	require.NoError(t, err)
	return episodes
}

var usual = Settings{Caution: usualCaution}

func TestAModelReplacesLooking(t *testing.T) {
	skip := play(t, &usual, "PendulumSkip-v0", nil).Scores()
	require.Greater(t, skip.TaskReturn.Mean, -140.0)
	require.LessOrEqual(t, skip.Looks.Mean, 5.0)
	require.Greater(t, play(t, &usual, "PendulumNoise-v0", nil).Scores().Return.Mean, 40.0)
	for _, sensing := range []string{"interval", "plan"} {
		held := play(t, &usual, "PendulumSkip-v0", gym.Options{"sensing": sensing, "max_interval": 6}).Scores()
		require.Greater(t, held.TaskReturn.Mean, -140.0, sensing)
		require.Less(t, held.Looks.Mean, 45.0, sensing)
	}
}

func TestInGustsItBeatsTheBestClock(t *testing.T) {
	planned, clocked := play(t, &usual, "PendulumGust-v0", nil), play(t, &ClockSettings{Settings: usual}, "PendulumGust-v0", nil)
	require.InDelta(t, 39, clocked.Scores().Looks.Mean, 1e-9, "the best period is 5")
	require.Positive(t, agents.Difference(planned.Return, clocked.Return).Low)
}

func TestHeldTorquesDoNotLoseToTheClock(t *testing.T) {
	options := gym.Options{"sensing": "interval"}
	planned := play(t, &usual, "PendulumGust-v0", options)
	clocked := play(t, &ClockSettings{Settings: usual, Period: 5}, "PendulumGust-v0", options)
	require.GreaterOrEqual(t, agents.Difference(planned.Return, clocked.Return).High, 0.0)
	require.InDelta(t, 39, clocked.Scores().Looks.Mean, 1e-9, "there is no look on the last tick")
}

// ownPlan is the planner without the clock to fall back on.
type ownPlan struct{ Settings }

func (p *ownPlan) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	w, err := newWorld(run.Task)
	if err != nil {
		return nil, err
	}
	return p.solve(ctx, w, 0)
}

func TestChosenHoldsAllowForTheRareFall(t *testing.T) {
	options := gym.Options{"sensing": "interval", "cost": 2}
	planned := play(t, &ownPlan{usual}, "PendulumGust-v0", options)
	clocked := play(t, &ClockSettings{Settings: usual, Period: 6}, "PendulumGust-v0", options)
	require.Positive(t, agents.Difference(planned.Return, clocked.Return).Low)
}

func TestAProhibitivePriceStopsTheLooks(t *testing.T) {
	// At this price the return has a lesser peak, among the periods that balance.
	clocked := play(t, &ClockSettings{Settings: usual}, "PendulumGust-v0", gym.Options{"cost": 50})
	require.Zero(t, clocked.Scores().Looks.Mean)
	planned := play(t, &usual, "PendulumGust-v0", gym.Options{"sensing": "plan", "cost": 1e12, "max_ticks": 30})
	require.Zero(t, planned.Scores().Looks.Mean)
}

func TestTheClockRanksByDiscountedReturn(t *testing.T) {
	options := gym.Options{"cost": 5, "discount": 0.9}
	chosen := play(t, &ClockSettings{Settings: usual}, "PendulumGust-v0", options)
	undiscountedBest := play(t, &ClockSettings{Settings: usual, Period: 7}, "PendulumGust-v0", options)
	require.Positive(t, agents.Difference(chosen.DiscountedReturn, undiscountedBest.DiscountedReturn).Low)
}
