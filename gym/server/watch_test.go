package server_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/ownerkey"
)

func TestAWatcherGetsWholeEpisodesAndChangesNothing(t *testing.T) {
	url, options := servertest.Serve(t, server.Config{Catalog: envs.Catalog()}), gym.Options{"max_ticks": 10}
	trainer, watcher := servertest.Dial(t, url), servertest.Dial(t, url)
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

func TestAStrangerSeesOnlyItsOwnRuns(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog()})
	theirs, err := servertest.Dial(t, url).Make("Chain-v0", nil, gym.Batch{})
	require.NoError(t, err)
	stranger, err := client.Dial(t.Context(), client.Config{URL: url, Token: "a guess"})
	require.NoError(t, err)
	defer stranger.Close()
	own, err := stranger.Make("Pendulum-v1", nil, gym.Batch{})
	require.NoError(t, err)

	_, err = stranger.Live()
	require.Equal(t, wire.Unauthorized, gym.AsError(err, "").Code)
	for _, live := range []uint64{theirs.Live(), 99} {
		_, err = stranger.Watch(live)
		require.Equal(t, wire.Unauthorized, gym.AsError(err, "").Code)
	}
	watched, err := stranger.Watch(own.Live())
	require.NoError(t, err)
	require.Equal(t, "Pendulum-v1", watched.Task)

	_, public := get(t, url, "/metrics", "")
	_, all := get(t, url, "/metrics", servertest.Key)
	require.Contains(t, public, "peekgym_reserved_bytes")
	for _, name := range []string{"peekgym_environments", "peekgym_lanes", "peekgym_steps_total"} {
		require.NotContains(t, public, name)
		require.Contains(t, all, name)
	}
}

func TestAnotherConnectionsProofIsWorthless(t *testing.T) {
	header := http.Header{ownerkey.Header: {ownerkey.Proof(servertest.Key, "127.0.0.1:1")}}
	socket, response, err := new(websocket.Dialer).Dial(servertest.Serve(t, server.Config{}), header)
	require.NoError(t, err)
	defer response.Body.Close()
	defer socket.Close()
	require.Equal(t, wire.Unauthorized, stock{socket, t}.refusal(`{"verb":"live"}`).Code)
}
