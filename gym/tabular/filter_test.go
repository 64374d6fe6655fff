package tabular_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/gym/tabular"
)

// mortal has outcomes that end the episode, so that going on is evidence.
func mortal(random *gym.Stream) gym.Dynamics {
	rows := randomRows(random)
	header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(actions), Starts: chances(random, states), Idle: 0}
	model := tabular.New(header, func(state, action int) (row []tabular.Outcome) {
		risk := 0.3 * float64(state)
		for _, o := range rows(state, action) {
			row = append(row, tabular.Outcome{Probability: o.Probability * (1 - risk), Next: o.Next})
		}
		return append(row, tabular.Outcome{Probability: risk, Next: int32(state), Ends: true})
	})
	return tabular.NewHidden(model).WithSensor("rough", 1, randomReadings(random, states, 2))
}

// The brute force knows no tables: it counts the true states of many lanes that did and saw the same.
func TestABeliefIsTheShareOfLanesWithItsHistory(t *testing.T) {
	kinds := randomKinds(5)
	kinds["mortal"] = mortal(new(gym.Stream(5)))
	for id := range kinds {
		catalog := catalogOf(map[string]gym.Dynamics{id: kinds[id]})
		for _, variant := range gymtest.Variants(t, catalog, id) {
			t.Run(id+"/"+variant.Name, func(t *testing.T) {
				filter, err := tabular.NewFilter(variant.Task)
				if variant.Task.Sight.Delay > 0 {
					require.ErrorContains(t, err, "delay")
					return
				}
				require.NoError(t, err)
				countHistories(t, variant.Task, filter)
			})
		}
	}
}

func countHistories(t *testing.T, task *gym.Task, filter *tabular.Filter) {
	const lanes, decisions = 1000, 3
	env, err := task.New(gym.Batch{Lanes: lanes})
	require.NoError(t, err)
	looking, err := task.Looking()
	require.NoError(t, err)
	beliefs, latecomers, truths := make([]tabular.Belief, lanes), make([]tabular.Belief, lanes), make([]int, lanes)
	env.Film(lanes, func(lane int, m gym.Moment) {
		truths[lane] = filter.Locate(m.State)
		beliefs[lane] = filter.Next(beliefs[lane], m)
		m.Resumed = m.Tick == 1
		latecomers[lane] = filter.Next(latecomers[lane], m)
	})
	spec := env.Spec()
	out, width := gym.NewResult(spec), task.Sight.Observation.Width()
	require.NoError(t, env.Reset(gym.Seeded(1), out))
	histories, random := make([]string, lanes), gym.Stream(2)
	for range decisions {
		for lane := range histories {
			histories[lane] += fmt.Sprint(out.Observation[lane*width:][:width], out.Terminated[lane])
		}
		move := gym.Move{Controls: []float32{float32(random.Below(actions))}, Ticks: 1}
		if task.Sight.MultiTick {
			move.Ticks = 2
		}
		for range task.Sight.Sensors {
			move.Accuracy = append(move.Accuracy, looking.Accuracies[random.Below(len(looking.Accuracies))])
		}
		rows := make([]float32, lanes*task.Sight.Action.Width())
		for row := range slices.Chunk(rows, task.Sight.Action.Width()) {
			looking.Encode(row, move)
		}
		require.NoError(t, env.Step(rows, out))
		groups := map[string][]int{}
		for lane, history := range histories {
			key := fmt.Sprint(history, out.Observation[lane*width:][:width], out.Terminated[lane], spec.Outcome(out, lane).Ticks)
			groups[key] = append(groups[key], lane)
			if late := latecomers[lane].Chances; late != nil && !floats.EqualApprox(late, beliefs[lane].Chances, 1e-12) {
				t.Fatalf("a latecomer believes %v, not %v", late, beliefs[lane].Chances)
			}
		}
		for key, group := range groups {
			believed := surprises{}
			for _, lane := range group {
				if !(beliefs[lane].Chances[truths[lane]] > 0) {
					t.Fatalf("the truth is ruled out after %s", key)
				}
				for state, chance := range beliefs[lane].Chances {
					believed.add([3]int{state}, truths[lane] == state, chance)
				}
			}
			believed.check(t)
		}
	}
}
