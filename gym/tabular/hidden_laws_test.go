package tabular_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
	"github.com/peekgym/peekgym/gym/tabular"
)

func taskOf(t *testing.T, dynamics gym.Dynamics, options gym.Options) *gym.Task {
	task, err := catalogOf(map[string]gym.Dynamics{"Task": dynamics}).Task("Task", options)
	require.NoError(t, err)
	return task
}

// film plays 50 ticks of one action, and returns the start and each tick.
func film(t *testing.T, task *gym.Task, action ...float32) (moments []gym.Moment) {
	env, err := task.New(gym.Batch{})
	require.NoError(t, err)
	env.Film(1, func(_ int, m gym.Moment) { moments = append(moments, m) })
	out := gym.NewResult(env.Spec())
	require.NoError(t, env.Reset(gym.Seeded(5), out))
	for range 50 {
		require.NoError(t, env.Step(action, out))
	}
	return moments
}

func TestSensorsChangeNeitherTheWorldNorEachOther(t *testing.T) {
	kinds := randomKinds(2)
	world := film(t, taskOf(t, kinds["regimes"], nil), 1)
	all := film(t, taskOf(t, kinds["both"], nil), 1, 1, 1, 1)
	late := film(t, taskOf(t, kinds["both"], gym.Options{"sensors": sense.Sensors{{Name: "wide"}}, "delay": 2}), 1, 1)
	require.Equal(t, []float64{2, states, 4}, all[0].Seen, "a reset shows nothing")
	for tick, m := range world {
		require.Equal(t, m.State[:1], m.Seen, "no sample has the regime")
		require.Equal(t, m.State, all[tick].State)
		require.Equal(t, m.State, late[tick].State)
		require.Equal(t, all[max(0, tick-2)].Seen[2], late[tick].Seen[0])
	}
}

func TestASignalCanDecideTheReward(t *testing.T) {
	p, err := tabular.PartialOf(taskOf(t, randomKinds(3)["signal"], nil))
	require.NoError(t, err)
	moments := film(t, taskOf(t, tabular.NewSignalled(p.Model, p.Signal, bySignal{}), nil), 1)
	require.Equal(t, []float64{4}, moments[0].Seen, "a reset shows nothing")
	for before, m := range moments[1:] {
		require.Equal(t, bySignal{}.Reward(p.Locate(moments[before].State), 1, p.Locate(m.State), int(m.Seen[0])), m.Reward)
	}
}

func TestASignalTakesNoLooks(t *testing.T) {
	for name, value := range (gym.Options{"sensing": "skip", "cost": 1, "loss": 0.1, "delay": 1, "max_looks": 2}) {
		_, err := catalogOf(randomKinds(0)).Task("signal", gym.Options{name: value})
		require.ErrorContains(t, err, "no looks to buy")
		require.Equal(t, name, gym.AsError(err, "").Field)
	}
}

// generous pays more than its tables say.
type generous struct{ *tabular.Hidden }

func (g generous) Tick(b *gym.Block) {
	g.Hidden.Tick(b)
	b.Reward[0]++
}

func TestOnlyFaithfulTablesAreGiven(t *testing.T) {
	for id, dynamics := range randomKinds(4) {
		_, err := tabular.Exact(dynamics)
		require.Equal(t, id == "plain" || id == "sensors", err == nil, id)
		_, err = taskOf(t, dynamics, nil).Timing()
		require.Equal(t, id == "plain", err == nil, id)
		hidden, ok := dynamics.(*tabular.Hidden)
		if !ok {
			continue
		}
		_, err = tabular.PartialOf(taskOf(t, struct{ *tabular.Hidden }{hidden}, nil))
		require.NoError(t, err, id)
		_, err = tabular.PartialOf(taskOf(t, generous{hidden}, nil))
		require.ErrorContains(t, err, "Tick of its own", id)
	}
}

// meddling changes looks, and does not say how.
type meddling struct{}

func (*meddling) Fit(f *gym.Fitting) error {
	f.BeforeTicks(func(*gym.Decision) {})
	return nil
}

func TestLookingRefusesRulesThatDoNotDescribeThemselves(t *testing.T) {
	for _, modifies := range []bool{false, true} {
		rule := gym.Sensing{Name: "meddling", Modifies: modifies, New: func() gym.SensingRule { return new(meddling) }}
		options := gym.Options{"sensing": "meddling"}
		if modifies {
			options = gym.Options{"loss": 0.5}
		}
		task, err := catalogOf(randomKinds(0)).WithSensings(rule).Task("plain", options)
		require.NoError(t, err)
		_, err = task.Looking()
		require.ErrorContains(t, err, "meddling")
	}
}
