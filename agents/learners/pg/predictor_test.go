package pg

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/vec"
)

// trainedFollower reads its policy back from the tensors, as a file's is.
func trainedFollower(t *testing.T, id string, options, changes gym.Options) (*gym.Task, *follower) {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	trained, err := PPO.Train(t.Context(), agents.Run{Source: agents.Local(task)}, changes)
	require.NoError(t, err)
	trainer, err := PPO.Trainer(task, changes)
	require.NoError(t, err)
	p, err := trainer.(*PPOSettings).newPolicy(task)
	require.NoError(t, err)
	require.NoError(t, p.restore(trained.Tensors))
	return task, p.newFollower(1)
}

func (f *follower) step(action, observation []float32) []float32 {
	f.foresee(action)
	f.advance(0, action, observation)
	return f.row(0)
}

func TestBetweenLooksThePolicySeesWhereThePendulumHasGone(t *testing.T) {
	changes := gym.Options{"steps": 40_000, "batch": 1024, "lanes": 32, "epochs": 1, "hidden": []int{8}}
	_, f := trainedFollower(t, "PendulumSkip-v0", gym.Options{"cost": 0}, changes)
	angle, speed := 2.0, -1.0
	sample := []float32{float32(math.Cos(angle)), float32(math.Sin(angle)), float32(speed), 0}
	f.begin(0, sample)
	var row []float32
	for range 5 {
		const torque = 1
		speed += 0.05 * (15*math.Sin(angle) + 3*torque)
		angle += 0.05 * speed
		sample[3]++
		row = f.step([]float32{torque, -1}, sample)
	}
	require.Greater(t, speed-float64(sample[2]), 3.0)
	require.InDeltaSlice(t, []float64{math.Cos(angle), math.Sin(angle), speed}, row[:3], 0.2)
	require.Equal(t, float32(5), row[3])

	look := []float32{0, 1, 2, 0}
	require.Equal(t, look, f.step([]float32{0, 1}, look)[:4])
}

func TestBetweenLooksThePolicySeesTheBeliefOfAnEpisodeThatGoesOn(t *testing.T) {
	changes := gym.Options{"steps": 40_000, "epochs": 1, "hidden": []int{8}, "rate": 1e-9}
	task, f := trainedFollower(t, "FrozenLake-v1", gym.Options{"sensing": "skip"}, changes)
	const beside, down = 4, 1 // A slip to the right ends in a hole.
	want, total := make([]float64, 16), 0.0
	for _, o := range tabular.Of(task.Dynamics).Outcomes(beside, down) {
		if !o.Ends {
			want[o.Next] += o.Probability
			total += o.Probability
		}
	}
	require.Less(t, total, 0.7)
	f.begin(0, []float32{beside, 0})
	for state, mass := range f.step([]float32{down, 0}, []float32{beside, 1})[:16] {
		require.InDelta(t, want[state]/total, mass, 0.08)
	}
}

func TestARoughLookMovesABeliefByBayesRule(t *testing.T) {
	belief := []float32{0.5, 0.5, 0, 0}
	newCounts(4, 1).correct(belief, []float32{1, 0, 0, 0}, 0.5, 1)
	require.InDeltaSlice(t, []float32{5.0 / 6, 1.0 / 6, 0, 0}, belief, 1e-6)
}

func TestPPOLearnsWhenToLookOnTheLake(t *testing.T) {
	task, err := envs.Catalog().Task("FrozenLake-v1", gym.Options{"sensing": "skip", "cost": 0.01, "max_ticks": 400})
	require.NoError(t, err)
	trained, err := PPO.Train(t.Context(), agents.Run{Source: agents.Local(task)}, gym.Options{"steps": 300_000, "hidden": []int{32}})
	require.NoError(t, err)
	policy, err := agents.Roster{PPO}.Policy(trained, task)
	require.NoError(t, err)
	episodes, err := agents.Evaluate(t.Context(), agents.Local(task), policy, 2000, 0)
	require.NoError(t, err)
	// The best fixed period earns 0.2, and never looking 0.06.
	require.Greater(t, agents.EstimateOf(episodes.DiscountedReturn).Low, 0.21)
}

func TestAnUnlikelyLookIsTakenAtItsMedianTime(t *testing.T) {
	// The chance of a look is 0.2 on every tick, and 0.8⁴ is the first power below a half.
	logits := vec.RowMajor([]float32{float32(math.Log(4)), 0}, 2, 1)
	c, look := column{&distribution{output: logits, chances: make([]float64, 2)}, 0}, categorical{count: 2, step: 1}
	var taken []float32
	unlooked := 1.0
	for range 8 {
		taken = append(taken, look.atMedian(c, &unlooked))
	}
	require.Equal(t, []float32{0, 0, 0, 1, 0, 0, 0, 1}, taken)
}
