package gym_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

// counter counts its ticks, earns 1 plus its control for each, and ends at 5.
type counter struct{}

func (c *counter) Build() (gym.Dynamics, error) { return c, nil }

func (*counter) Describe() gym.Description {
	return gym.Description{
		State: []gym.Variable{{Name: "n"}}, Control: gym.NewDiscrete("extra", 3), Observation: gym.NewDiscrete("n", 7), Discount: 0.5,
	}
}

func (*counter) Start(state []float64, _ *gym.Generator) { state[0] = 0 }

func (*counter) Tick(b *gym.Block) {
	for i := range b.Reward {
		b.State[0][i]++
		b.Reward[i], b.Terminated[i] = 1+float64(b.Control[0][i]), b.State[0][i] == 5
	}
}

func (*counter) Observe(dst [][]float64, state gym.State) { copy(dst[0], state[0]) }

var catalog = envs.Catalog().With(gym.Entry{ID: "Counter", Config: func() gym.Config { return new(counter) }})

type player struct {
	*gym.Engine
	t   *testing.T
	out *gym.Result
}

func play(t *testing.T, id string, options gym.Options, batch gym.Batch) player {
	task, err := catalog.Task(id, options)
	require.NoError(t, err)
	env, err := task.New(batch)
	require.NoError(t, err)
	p := player{env, t, gym.NewResult(env.Spec())}
	require.NoError(t, env.Reset(gym.Seeded(7), p.out))
	return p
}

// lane is what these tests ask of a step.
type lane struct {
	Observation                        []float32
	Reward, TaskReward, Cost, Discount float64
	Terminated, Truncated, Looked      bool
	Ticks                              int64
}

// step returns the first lane.
func (p player) step(actions ...float32) lane {
	require.NoError(p.t, p.Step(actions, p.out))
	r := p.out
	l := lane{
		Observation: slices.Clone(r.Observation[:p.Spec().Observation.Width()]),
		Reward:      r.Reward[0], Terminated: r.Terminated[0], Truncated: r.Truncated[0],
	}
	if p.Spec().Priced {
		l.TaskReward, l.Cost, l.Looked = r.TaskReward[0], r.Cost[0], r.Looked[0]
	}
	if p.Spec().MultiTick {
		l.Ticks, l.Discount = r.Ticks[0], r.Discount[0]
	}
	return l
}

func TestADecisionOfSeveralTicks(t *testing.T) {
	for name, c := range map[string]struct {
		options gym.Options
		action  []float32
		want    lane
	}{
		"holds its control, and pays with its last tick": {nil, []float32{1, 2},
			lane{Observation: []float32{3}, TaskReward: 3.5, Cost: 2, Reward: 1.5, Looked: true, Ticks: 3, Discount: 0.125}},
		"pays at its start": {gym.Options{"fee_timing": "start"}, []float32{0, 1},
			lane{Observation: []float32{2}, TaskReward: 1.5, Cost: 8, Reward: -6.5, Looked: true, Ticks: 2, Discount: 0.25}},
		"earns a bonus for each tick": {gym.Options{"pricing": "bonus"}, []float32{0, 1},
			lane{Observation: []float32{2}, TaskReward: 1.5, Cost: 4, Reward: 9.5, Looked: true, Ticks: 2, Discount: 0.25}},
		"pays for a look on the tick that ends the episode": {gym.Options{"discount": 1}, []float32{0, 4},
			lane{Observation: []float32{5}, TaskReward: 5, Cost: 8, Reward: -3, Looked: true, Ticks: 5, Discount: 1, Terminated: true}},
		"cut short, neither pays nor sees": {gym.Options{"discount": 1}, []float32{0, 5},
			lane{Observation: []float32{0}, TaskReward: 5, Reward: 5, Ticks: 5, Discount: 1, Terminated: true}},
		"cut short, sees what it has paid for": {gym.Options{"max_ticks": 2, "fee_timing": "start"}, []float32{0, 9},
			lane{Observation: []float32{2}, TaskReward: 1.5, Cost: 8, Reward: -6.5, Looked: true, Ticks: 2, Discount: 0.25, Truncated: true}},
		"follows a plan": {gym.Options{"sensing": "plan", "max_interval": 3, "max_decisions": 1}, []float32{1, 2, 0, 1},
			lane{Observation: []float32{2}, TaskReward: 3.5, Cost: 4, Reward: -0.5, Looked: true, Ticks: 2, Discount: 0.25, Truncated: true}},
		"is one number, row-major": {gym.Options{"flat_actions": true, "max_interval": 4}, []float32{1*4 + 2},
			lane{Observation: []float32{3}, TaskReward: 3.5, Cost: 2, Reward: 1.5, Looked: true, Ticks: 3, Discount: 0.125}},
	} {
		p := play(t, "Counter", gym.Merge(gym.Options{"sensing": "interval", "cost": 8}, c.options), gym.Batch{})
		require.Equal(t, c.want, p.step(c.action...), name)
	}
}

func TestAMissRepeatsTheSampleAndAgesIt(t *testing.T) {
	p := play(t, "Counter", gym.Options{"sensing": "skip", "cost": 2, "max_interval": 2}, gym.Batch{})
	for _, want := range [][]float32{{0, 1}, {0, 2}, {0, 2}} {
		require.Equal(t, lane{Observation: want, Reward: 1, TaskReward: 1}, p.step(0, 0))
	}
	require.Equal(t, lane{Observation: []float32{4, 0}, Reward: -1, TaskReward: 1, Cost: 2, Looked: true}, p.step(0, 1))
	require.Equal(t, []float32{4, 1}, p.step(0, 0).Observation, "an ending reveals nothing")
}

func TestLookingNeverChangesTheWorld(t *testing.T) {
	var rewards [][]float64
	for _, c := range []struct {
		sensing string
		look    float32
	}{{"skip", 1}, {"skip", -1}, {"noise", 0.7}, {"interval", 1}} {
		p := play(t, "PendulumGust-v0", gym.Options{"sensing": c.sensing, "max_ticks": 20}, gym.Batch{})
		var run []float64
		for range 50 {
			run = append(run, p.step(0.5, c.look).TaskReward)
		}
		rewards = append(rewards, run)
		require.Equal(t, rewards[0], run, c)
	}
}

func TestBoxActionsAreClipped(t *testing.T) {
	options := gym.Options{"sensing": "interval", "max_interval": 3}
	wild, tame := play(t, "Pendulum-v1", options, gym.Batch{}), play(t, "Pendulum-v1", options, gym.Batch{})
	require.Equal(t, tame.step(2, 3), wild.step(1e30, 1e30))
	require.Equal(t, tame.step(-2, 1), wild.step(-7, -4))
	require.Equal(t, tame.step(0, 2), wild.step(0, 1.6))
}

func TestTheActionAfterAnEndingIsNotChecked(t *testing.T) {
	p := play(t, "ChainInterval-v0", gym.Options{"max_ticks": 2}, gym.Batch{Lanes: 2})
	p.step(0, 5, 0, 0)
	require.ErrorContains(t, p.Step([]float32{0, 0, 2, 0}, p.out), "control of lane 1 is 2")
	require.Equal(t, lane{Observation: []float32{0}}, p.step(float32(math.NaN()), 99, 0, 0))
	require.Equal(t, 1, p.out.Restarted)
}

func TestSeeds(t *testing.T) {
	p, fresh := play(t, "Pendulum-v1", nil, gym.Batch{Lanes: 2}), play(t, "Pendulum-v1", nil, gym.Batch{Lanes: 2})
	require.NoError(t, p.Reset(gym.Reset{Seeds: []*big.Int{big.NewInt(42), nil}}, p.out))
	require.NoError(t, fresh.Reset(gym.Reset{}, fresh.out))
	require.Equal(t, float32(-0.12224312049589536), p.out.Observation[2], "Gymnasium's first speed for seed 42")
	require.Equal(t, fresh.out.Observation[3:], p.out.Observation[3:], "a gap carries its stream on")
	require.ErrorContains(t, p.Reset(gym.Reset{Seed: big.NewInt(-1)}, p.out), "negative")

	task, _ := catalog.Task("Pendulum-v1", nil)
	unseeded := func() []float32 {
		env, _ := task.New(gym.Batch{Lanes: 2})
		require.NoError(t, env.Reset(gym.Reset{}, p.out))
		return slices.Clone(p.out.Observation)
	}
	require.NotEqual(t, unseeded(), unseeded())
}

func TestRefusedTasks(t *testing.T) {
	for _, c := range []struct {
		id      string
		options gym.Options
		want    string
	}{
		{"Pendulum-v2", nil, `did you mean "Pendulum-v1"`},
		{"Pendulum-v1", gym.Options{"gusts": 1}, `did you mean "gust"`},
		{"Pendulum-v1", gym.Options{"sensing": "skipp"}, `did you mean "skip"`},
		{"Pendulum-v1", gym.Options{"cost": -1}, "cost: must be at least 0"},
		{"Pendulum-v1", gym.Options{"discount": 0}, "discount: must be above 0"},
		{"Pendulum-v1", gym.Options{"flat_actions": true}, "needs a discrete control"},
		{"PendulumSkip-v0", gym.Options{"fee_timing": "start"}, "sensing=skip"},
		{"PendulumNoise-v0", gym.Options{"fee_timing": "start"}, "sensing=noise"},
		{"Chain-v0", gym.Options{"sensing": "noise", "noise_scale": 1}, "is for a continuous state"},
		{"Chain-v0", gym.Options{"sensing": "plan", "flat_actions": true}, "more than 65536"},
		{"Chain-v0", gym.Options{"p_up": 0.9}, "more than 1"},
	} {
		_, err := catalog.Task(c.id, c.options)
		require.ErrorContains(t, err, c.want)
	}
}
