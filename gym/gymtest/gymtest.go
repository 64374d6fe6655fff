// Package gymtest checks that a task, or any [gym.Env], keeps the engine's promises.
package gymtest

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
)

// Task checks a catalog's task under every sensing that fits it: in process,
// on one thread and on several, and over both forms of the protocol.
func Task(t *testing.T, catalog gym.Catalog, id string) {
	entry, err := catalog.Entry(id)
	require.NoError(t, err)
	_, err = catalog.Task(id, entry.Example)
	require.NoError(t, err)
	conn := Dial(t, Serve(t, server.Config{Catalog: catalog}))
	for _, sensing := range catalog.Sensings {
		// Short episodes bring many resets into a short test.
		options := gym.Merge(entry.Example, gym.Options{"sensing": sensing.Name, "fee_timing": "look", "max_ticks": 9, "max_interval": 4})
		task, err := catalog.Task(id, options)
		if err != nil {
			require.Equal(t, "sensing", gym.AsError(err, "").Field, err)
			continue
		}
		local := func(batch gym.Batch) (gym.Env, error) { return task.New(batch) }
		t.Run(sensing.Name, func(t *testing.T) {
			for name, maker := range map[string]Maker{
				"engine": local,
				"binary": func(batch gym.Batch) (gym.Env, error) { return conn.Make(id, options, batch) },
				"json":   func(batch gym.Batch) (gym.Env, error) { return makeText(conn, id, options, batch) },
			} {
				t.Run(name, func(t *testing.T) { Env(t, maker, local) })
			}
			t.Run("threads", func(t *testing.T) {
				matchesSingles(t, local, local, gym.Batch{Lanes: 17*gym.BlockSize + 3, Threads: 3})
			})
		})
	}
}

// Key is that of every server that [Serve] runs with no token.
const Key = "gymtest"

// Serve runs a server on loopback until the test ends, and returns its URL.
func Serve(t testing.TB, config server.Config) string {
	config.Key = Key
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- server.New(config).Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		require.NoError(t, <-stopped)
	})
	return "ws://" + listener.Addr().String()
}

// Dial connects to a server as its owner, until the test ends.
func Dial(t testing.TB, url string) *client.Conn {
	conn, err := client.Dial(t.Context(), client.Config{URL: url, Token: Key, Owner: true})
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}
