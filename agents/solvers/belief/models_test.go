package belief_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func build(t testing.TB, id string, options ...gym.Options) *gym.Task {
	t.Helper()
	task, err := envs.Catalog().Task(id, gym.Merge(options...))
	require.NoError(t, err)
	return task
}

func settings(budget float64) dp.Settings {
	s := dp.Defaults()
	s.Budget, s.SkipClocks = budget, true
	return s
}

func solve(t testing.TB, task *gym.Task, s dp.Settings) *belief.Solution {
	t.Helper()
	solution, err := belief.Solve(t.Context(), task, s)
	require.NoError(t, err)
	return solution
}

// features says what a random model has.
type features struct{ sensors, regimes, idle, terminal bool }

// randomRows has some zeros, so that readings and moves can rule states out.
func randomRows(random *rand.Rand, rows, columns int) [][]float64 {
	all := make([][]float64, rows)
	for i := range all {
		all[i] = make([]float64, columns)
		for range 8 {
			all[i][(i+random.IntN(1+random.IntN(columns)))%columns] += 0.125
		}
	}
	return all
}

func randomModel(seed uint64, has features) gym.Options {
	random := rand.New(rand.NewPCG(seed, 16))
	const states = 3
	actions := func() gym.Options {
		all := gym.Options{}
		for _, name := range []string{"a", "b"} {
			rows := randomRows(random, states, states)
			rewards := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			if has.terminal {
				rows[2], rewards[2] = []float64{0, 0, 1}, 0
			}
			all[name] = gym.Options{"transitions": rows, "rewards": rewards}
		}
		return all
	}
	model := gym.Options{"states": states, "actions": actions(), "start": []float64{0.75, 0.25, 0}, "discount": 0.8}
	if has.idle {
		model["idle"] = "a"
	}
	if has.terminal {
		model["terminal"] = 2
	}
	if has.sensors {
		readings := gym.Options{}
		for state, row := range randomRows(random, states, 2) {
			readings[fmt.Sprint(state)] = gym.Options{"low": row[0], "high": row[1]}
		}
		model["sensors"] = gym.Options{"exact": gym.Options{"cost": 2}, "rough": gym.Options{"cost": 0.25, "readings": readings}}
	}
	if has.regimes {
		model["regimes"] = gym.Options{
			"first":  gym.Options{"start": 0.5, "next": gym.Options{"first": 0.9, "second": 0.1}},
			"second": gym.Options{"start": 0.5, "actions": actions()},
		}
	}
	return gym.Options{"model": model, "cost": 0.02 + 0.15*random.Float64()}
}

// featuresOf varies with the seed, as far as a sensing allows.
func featuresOf(seed uint64, options gym.Options) features {
	return features{sensors: options["sensing"] == "select", regimes: seed&1 == 0, idle: seed&2 == 0, terminal: seed%3 == 0}
}
