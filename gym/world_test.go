package gym_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

// hiddenCounter is the counter as a world that keeps its own state, and minds being ticked after an ending.
type hiddenCounter struct {
	counter
	counts  []float64
	failure error
}

func (*hiddenCounter) CheckOptions(gym.Options) error { return nil }

func (w *hiddenCounter) Start(s *gym.Start) error {
	for _, lane := range s.Lanes {
		w.counts[lane] = 0
		s.Truth[0][lane] = 0
	}
	return nil
}

func (w *hiddenCounter) Tick(lanes []int32, b *gym.Block) error {
	for k, lane := range lanes {
		if lane == gym.NoLane {
			continue
		}
		if w.counts[lane] == 5 {
			return errors.New("ticked after its end")
		}
		w.counts[lane]++
		b.State[0][k] = w.counts[lane]
		b.Reward[k] = 1 + float64(b.Control[0][k])
		b.Terminated[k] = w.counts[lane] == 5
	}
	return w.failure
}

func drive(t *testing.T, options gym.Options, batch gym.Batch) (*hiddenCounter, player) {
	world := &hiddenCounter{counts: make([]float64, batch.Lanes)}
	outline := gym.Outline{Control: world.Describe().Control, Observation: world.Describe().Observation}
	task, err := catalog.Task(gym.OutsideID, gym.Merge(options, gym.Options{"world": outline, "discount": 0.5}))
	require.NoError(t, err)
	env, err := task.Drive(world, batch)
	require.NoError(t, err)
	p := player{env, t, gym.NewResult(env.Spec())}
	require.NoError(t, env.Reset(gym.Seeded(7), p.out))
	return world, p
}

func TestAWorldWithItsOwnStatePlaysAsDynamicsDo(t *testing.T) {
	for _, sensing := range []string{"full", "skip", "select", "interval", "plan"} {
		for _, mode := range []gym.Autoreset{gym.NextStep, gym.SameStep} {
			options := gym.Options{"sensing": sensing, "cost": 1, "max_interval": 3, "loss": 0.2, "max_looks": 3}
			batch := gym.Batch{Lanes: gym.BlockSize + 5, Autoreset: mode}
			_, outside := drive(t, options, batch)
			inside := play(t, "Counter", options, batch)
			actions, random := make([]float32, batch.Lanes*inside.Spec().Action.Width()), gym.Stream(0)
			for range 20 {
				inside.Spec().Action.Sample(actions, &random)
				inside.step(actions...)
				outside.step(actions...)
				require.Equal(t, inside.out, outside.out, "%s under %s", sensing, mode)
			}
		}
	}
}

func TestAfterAWorldFailsItsLanesNeedAReset(t *testing.T) {
	world, p := drive(t, nil, gym.Batch{Lanes: 1})
	world.failure = errors.New("the simulator crashed")
	require.ErrorIs(t, p.Step([]float32{0}, p.out), world.failure)
	world.failure = nil
	require.Equal(t, gym.NeedsReset, gym.AsError(p.Step([]float32{0}, p.out), "").Code)
	require.NoError(t, p.Reset(gym.Reset{}, p.out))
	require.Equal(t, []float32{1}, p.step(0).Observation)
}
