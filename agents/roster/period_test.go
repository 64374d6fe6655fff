package roster_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/internal/interrupt/interrupttest"
)

var tiny = gym.Options{"steps": 1, "batch": 50, "lanes": 5, "hidden": []int{8}}

func reopened(t *testing.T, trained *agents.Trained) *agents.Trained {
	decoded, err := agents.Decode(encode(t, trained))
	require.NoError(t, err)
	return decoded
}

func TestAPeriodDecidesTheLooks(t *testing.T) {
	for _, c := range []struct {
		agent, id, sensing string
		// looks is by period, in 24 ticks.
		looks map[int]float64
	}{
		{"ppo", "Pendulum-v1", "skip", map[int]float64{0: 0, 1: 24, 5: 4}},
		{"ppo", "Pendulum-v1", "select", map[int]float64{0: 0, 5: 8}},
		{"trpo", "Pendulum-v1", "noise", map[int]float64{0: 0, 5: 4}},
		{"ppo", "Pendulum-v1", "plan", map[int]float64{0: 3, 4: 6}},
		{"ppo", "Pendulum-v1", "full", map[int]float64{0: 24, 1: 24}},
		{"qlearn", "Chain-v0", "skip", map[int]float64{0: 0, 11: 2}},
		{"qlearn", "Chain-v0", "noise", map[int]float64{0: 0, 5: 4}},
		{"qlearn", "Chain-v0", "plan", map[int]float64{2: 12}},
		{"gaussian-q", "Chain-v0", "interval", map[int]float64{0: 3, 4: 6}},
	} {
		task := build(t, c.id, gym.Options{"sensing": c.sensing, "cost": 1, "max_ticks": 24, "max_interval": 8, "flat_actions": c.id == "Chain-v0"})
		for period, looks := range c.looks {
			trained := train(t, c.agent, task, 0, gym.Options{"steps": 1, "period": period})
			require.Equal(t, []float64{looks, looks}, play(t, reopened(t, trained), task, 2).Looks, "%v at %d", c, period)
		}
	}
}

func TestAPeriodGoesWithEveryRule(t *testing.T) {
	for _, id := range []string{"CartPole-v1", "Pendulum-v1", "ChainDrift-v0"} {
		for _, variant := range gymtest.Variants(t, envs.Catalog(), id) {
			trained := train(t, "ppo", variant.Task, 0, gym.Merge(tiny, gym.Options{"period": 0}))
			require.Len(t, play(t, trained, variant.Task, 2).Return, 2)
		}
	}
}

func TestAPeriodThatCannotBeKeptIsRefused(t *testing.T) {
	for cause, c := range map[string]struct {
		agent, sensing string
		period         int
	}{
		"at most 1 under sensing=full": {"ppo", "full", 2}, "at most 32 under sensing=interval": {"qlearn", "interval", 33},
		"must be at least 0": {"ppo", "skip", -1}, "must choose its own looks": {"dyna-atmq", "skip", 2},
	} {
		_, err := find(t, c.agent).Trainer(build(t, "Chain-v0", gym.Options{"sensing": c.sensing}), gym.Options{"period": c.period})
		require.ErrorContains(t, err, cause)
	}
}

func TestARunOnAPeriodResumesOnlyOnThatPeriod(t *testing.T) {
	task := build(t, "Chain-v0", gym.Options{"sensing": "noise", "cost": 1, "max_ticks": 10})
	agent, changes := find(t, "qlearn"), gym.Options{"steps": 2000, "lanes": 8, "period": 3}
	run := agents.Run{Source: agents.Local(task), Checkpoint: newCheckpoint(t)}
	cut, err := agent.Train(interrupttest.Fuse(t, 20), run, changes)
	require.NoError(t, err)
	require.True(t, cut.Unfinished)
	_, err = agent.Train(t.Context(), run, gym.Merge(changes, gym.Options{"period": nil}))
	require.ErrorContains(t, err, "another setting of period")
	conn := servertest.Dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog()}))
	run.Open = func(batch gym.Batch) (gym.Env, error) { return conn.Make(task.ID, task.Options(), batch) }
	resumed, err := agent.Train(t.Context(), run, changes)
	require.NoError(t, err)
	require.Equal(t, encode(t, train(t, "qlearn", task, 0, changes)), encode(t, resumed))
}

func TestTheClockIsLearntWhereNothingIsExact(t *testing.T) {
	require.False(t, find(t, "clock").For(build(t, "PendulumGust-v0", nil)).Learns)
	changes := gym.Options{"steps": 40_000, "hidden": []int{16}, "batch": 512}
	scores := func(cost float64) agents.Scores {
		task := build(t, "CartPole-v1", gym.Options{"sensing": "skip", "cost": cost, "max_ticks": 100})
		return play(t, reopened(t, train(t, "clock", task, 0, changes)), task, 100).Scores()
	}
	cheap := scores(0.01)
	require.Greater(t, cheap.TaskReturn.Mean, 80.0)
	require.Greater(t, cheap.Looks.Mean, 10.0)
	require.Zero(t, scores(100).Looks.Mean)
}
