package server_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
)

func TestAWatcherGetsWholeEpisodesAndChangesNothing(t *testing.T) {
	url, options := gymtest.Serve(t, server.Config{Catalog: envs.Catalog()}), gym.Options{"max_ticks": 10}
	trainer, watcher := gymtest.Dial(t, url), gymtest.Dial(t, url)
	watched, err := trainer.Make("PendulumGust-v0", options, gym.Batch{Lanes: 2})
	require.NoError(t, err)
	alone, _ := trainer.Make("PendulumGust-v0", options, gym.Batch{Lanes: 2})
	got, want := gym.NewResult(alone.Spec()), gym.NewResult(alone.Spec())
	require.NoError(t, errors.Join(watched.Reset(gym.Seeded(1), got), alone.Reset(gym.Seeded(1), want)))
	train := func(steps int) {
		for range steps {
			actions := []float32{1, 1, 0, -1}
			require.NoError(t, errors.Join(watched.Step(actions, got), alone.Step(actions, want)))
			require.Equal(t, want, got)
		}
	}
	ticks := func() (all []int64) {
		reply, err := watcher.Watch(watched.Live())
		require.NoError(t, err)
		for _, m := range reply.Moments {
			all = append(all, m.Tick)
		}
		return all
	}

	train(3)
	live, err := watcher.Live()
	require.NoError(t, err)
	require.Equal(t, wire.Live{Live: watched.Live(), Task: "PendulumGust-v0", Sensing: "skip", Lanes: 2, Steps: 3}, live[0])
	require.Empty(t, ticks())
	train(99)
	require.Equal(t, []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, ticks(), "a stalled watcher is kept one whole episode, and no more")
	train(2)
	require.Equal(t, []int64{4, 5}, ticks(), "a slow trainer is followed as it goes")
	train(5)
	require.Equal(t, []int64{6, 7, 8, 9, 10}, ticks())

	require.NoError(t, watcher.Close())
	train(30)
	require.NoError(t, watched.Close())
	_, err = trainer.Watch(watched.Live())
	require.ErrorContains(t, err, "no live environment")
}
