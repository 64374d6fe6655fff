package render

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs/chain"
	"github.com/peekgym/peekgym/envs/measuring"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
	"github.com/peekgym/peekgym/gym/tabular"
)

func taskOf(t *testing.T, id string, options gym.Options) *gym.Task {
	// Package envs imports this one.
	catalog := gym.Catalog{Sensings: sense.All(), Entries: []gym.Entry{
		{ID: "Chain-v0", Config: chain.New},
		{ID: "ChainDrift-v0", Config: chain.NewDrift, Defaults: gym.Options{"sensing": "interval"}},
		{ID: "MeasuringValue-v0", Config: measuring.New},
	}}
	task, err := catalog.Task(id, options)
	require.NoError(t, err)
	return task
}

// summed adds up every path of states through the moments that agrees with their looks.
func summed(tables *tabular.Partial, moments []gym.Moment, state int, chance float64, sums []float64) {
	if len(moments) == 0 {
		sums[state] += chance
		return
	}
	m := moments[0]
	for _, o := range tables.Model.Outcomes(state, int(m.Control[0])) {
		if !m.Last || int(o.Next)%len(tables.Shown) == int(m.Seen[0]) {
			summed(tables, moments[1:], int(o.Next), chance*o.Probability, sums)
		}
	}
}

func TestEveryTicksBeliefIsTheSumOverPaths(t *testing.T) {
	task := taskOf(t, "ChainDrift-v0", gym.Options{"p_swap": 0.2})
	env, err := task.New(gym.Batch{})
	require.NoError(t, err)
	recorder, out := NewRecorder(task, 1), gym.NewResult(env.Spec())
	var moments []gym.Moment
	env.Film(1, func(lane int, m gym.Moment) {
		recorder.Add(lane, m)
		moments = append(moments, m)
	})
	require.NoError(t, env.Reset(gym.Seeded(3), out))
	for range 2 {
		require.NoError(t, env.Step([]float32{0, 3}, out))
	}
	// In any order, since a client may ask for any tick.
	for _, i := range []int{2, 0, 3, 1} {
		scene, sums := recorder.scenes[0][i], make([]float64, 10)
		summed(tabular.Sketch(task), moments[1:scene.Tick+1], 0, 1, sums)
		total := 0.0
		for _, sum := range sums {
			total += sum
		}
		for state, sum := range sums {
			require.InDelta(t, sum/total, scene.Belief()[state], 1e-12)
		}
	}

	scene := recorder.scenes[0][3]
	next := moments[len(moments)-1]
	next.Tick++
	restored, resumed, late := next, next, next
	restored.Control = nil
	resumed.Resumed = true
	late.Tick++
	for _, m := range []gym.Moment{restored, resumed, late} {
		broken := scene
		broken.Add(m)
		require.Nil(t, broken.Belief())
		broken.Add(moments[0])
		require.InDelta(t, 1, broken.Belief()[0], 0)
	}
	for range 3 * mostPending {
		scene.Add(next)
		next.Tick++
		require.Less(t, scene.history.pending, mostPending)
	}
	require.NotNil(t, scene.Belief())
	require.Nil(t, filterOf(taskOf(t, "ChainDrift-v0", gym.Options{"sensing": "skip", "delay": 1})))
}

func TestNoChanceTouchesAnArrowOrAnother(t *testing.T) {
	tasks := []*gym.Task{taskOf(t, "MeasuringValue-v0", nil)}
	for length := 2; length <= rowStates; length++ {
		tasks = append(tasks, taskOf(t, "Chain-v0", gym.Options{"length": length}))
	}
	c, _ := NewCanvas(1, 1, UsualSize/3)
	for _, task := range tasks {
		d := newDiagram(tabular.Sketch(task))
		for action := range d.Model.Actions {
			name := fmt.Sprint(task.ID, len(d.Shown), action)
			all := d.transitions(0, 0, action)
			places := d.placeLabels(c, all)
			for i, arrow := range all {
				if arrow.from == 0 {
					require.Contains(t, places, i, name)
				}
			}
			for i, place := range places {
				for k, other := range places {
					require.False(t, k != i && place.Meets(other), name)
				}
				for _, arrow := range all {
					for _, p := range arrow.path {
						dx, dy := math.Abs(p.X-place.Centre.X)-place.Size.X/2, math.Abs(p.Y-place.Centre.Y)-place.Size.Y/2
						require.GreaterOrEqual(t, max(dx, dy), arrow.width()/2-1e-9, name)
					}
				}
			}
		}
	}
}
