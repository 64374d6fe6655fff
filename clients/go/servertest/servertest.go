// Package servertest runs a server for a test, and checks that tasks play through it as they do in process.
package servertest

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/gymtest"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/render"
)

// Task checks each of a task's [gymtest.Variants] over both forms of the protocol.
func Task(t *testing.T, catalog gym.Catalog, id string) {
	conn := Dial(t, Serve(t, server.Config{Catalog: catalog}))
	for i, variant := range gymtest.Variants(t, catalog, id) {
		// A round trip is slow, so the variants take the autoreset modes in turn.
		mode := func(form int) gym.Autoreset { return gymtest.Modes[(i+form)%len(gymtest.Modes)] }
		t.Run(variant.Name+"/binary", func(t *testing.T) {
			gymtest.Env(t, func(batch gym.Batch) (gym.Env, error) { return conn.Make(id, variant.Options, batch) }, variant.Make, mode(0))
		})
		t.Run(variant.Name+"/json", func(t *testing.T) {
			gymtest.Env(t, func(batch gym.Batch) (gym.Env, error) { return makeText(conn, id, variant.Options, batch) }, variant.Make, mode(1))
		})
	}
}

// Key is that of every server that [Serve] runs with no token.
const Key = "servertest"

// Serve runs a server that can render on loopback until the test ends, and returns its URL.
func Serve(t testing.TB, config server.Config) string {
	config.Key = Key
	if config.NewRecorder == nil {
		config.NewRecorder = newRecorder
	}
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

func newRecorder(task *gym.Task, lanes int) server.Recorder { return render.NewRecorder(task, lanes) }

// Dial connects to a server as its owner, until the test ends.
func Dial(t testing.TB, url string) *client.Conn {
	conn, err := client.Dial(t.Context(), client.Config{URL: url, Token: Key, Owner: true})
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}
