package roster_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/roster"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
)

func TestOnlyAgentsThatCanAllowForModifiersTakeThem(t *testing.T) {
	able := []string{"random", "qlearn", "trpo", "ppo", "dqn", "sac"}
	for _, option := range []string{"max_looks", "delay", "loss"} {
		for _, agent := range roster.All() {
			id, options := "Chain-v0", gym.Options{"sensing": "skip", option: 1}
			if agent.Name == "planner" {
				id = "PendulumGust-v0"
			}
			_, err := agent.Trainer(build(t, id, options), nil)
			plansOnBeliefs := agent.Name == "optimal" || agent.Name == "clock"
			switch {
			case agent.Name == "optimal" && option == "delay":
				require.ErrorContains(t, err, "delay", agent.Name)
			case agent.Name == "model":
				require.ErrorContains(t, err, option)
			case plansOnBeliefs || slices.Contains(able, agent.Name):
				require.NoError(t, err)
			default:
				require.ErrorContains(t, err, "cannot take "+option+" into account", agent.Name)
			}
		}
		task := build(t, "Chain-v0", gym.Options{option: 1})
		_, err := dp.Solve(t.Context(), task, dp.Defaults())
		require.ErrorContains(t, err, option)
		_, err = dp.Value(t.Context(), task, nil)
		require.ErrorContains(t, err, option)
	}
	_, err := find(t, "planner").Trainer(build(t, "PendulumGust-v0", gym.Options{"sensing": "select"}), nil)
	require.ErrorContains(t, err, "sensors each show a part")
}

func TestOneSensorIsPlayedAsSkipIs(t *testing.T) {
	skip := build(t, "MeasuringValue-v0", gym.Options{"sensing": "skip", "cost": 0.0625})
	one := build(t, "MeasuringValue-v0", gym.Options{"sensing": "select", "cost": 0.25, "sensors": sense.Sensors{{Name: "state", Cost: 0.25}}})
	for _, agent := range []string{"optimal", "clock", "atm", "dyna-atmq", "amrl-q"} {
		require.Equal(t, play(t, train(t, agent, skip, 0, nil), skip, 200), play(t, train(t, agent, one, 0, nil), one, 200), agent)
	}
}

func TestPolicyGradientsLearnUnderEveryModifier(t *testing.T) {
	options := gym.Options{"sensing": "select", "cost": 0.05, "delay": 1, "loss": 0.1, "max_looks": 700, "max_ticks": 200}
	task := build(t, "CartPole-v1", options)
	for _, agent := range []string{"ppo", "trpo"} {
		content, err := train(t, agent, task, 0, gym.Options{"steps": 250_000}).Encode()
		require.NoError(t, err)
		trained, err := agents.Decode(content)
		require.NoError(t, err)
		scores := play(t, trained, build(t, trained.Task, trained.Options), 200).Scores()
		require.Greater(t, scores.TaskReturn.Mean, 100.0, "%s, where random play lasts about 22 ticks", agent)
	}
}

func TestATaskTunesItsAgents(t *testing.T) {
	for _, c := range []struct {
		id      string
		changes gym.Options
		horizon int
	}{{"Pendulum-v1", nil, 70}, {"PendulumGust-v0", nil, 40}, {"CartPole-v1", nil, 0}, {"Pendulum-v1", gym.Options{"horizon": 5}, 5}} {
		trained := train(t, "ppo", build(t, c.id, nil), 0, gym.Merge(c.changes, gym.Options{"steps": 1, "batch": 2, "lanes": 2}))
		require.Equal(t, c.horizon, trained.Settings["horizon"], c.id)
	}
}

func TestARosterRefusesTwoAgentsOfOneName(t *testing.T) {
	_, err := roster.All().With(agents.Agent{Name: "ppo"})
	require.ErrorContains(t, err, "two agents named ppo")
}
