package client_test

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	go func() { _ = server.New(server.Config{Catalog: envs.Catalog()}).Serve(ctx, listener) }()

	conn, _ := client.Dial(ctx, client.Config{URL: "ws://" + listener.Addr().String()})
	defer conn.Close()
	env, _ := conn.Make("ChainInterval-v0", gym.Options{"cost": 2}, gym.Batch{Lanes: 2})
	out := gym.NewResult(env.Spec())
	_ = env.Reset(gym.Seeded(0), out)
	_ = env.Step([]float32{0, 2, 1, 0}, out)
	fmt.Println(out.Ticks, out.Reward)
	// Output: [3 1] [-2 -5]
}

func TestAfterATimeoutNoReplyIsTakenForAnother(t *testing.T) {
	release := make(chan bool)
	jobs := map[string]server.Job{"slow": {Run: func(context.Context, *gym.Task, []byte) (any, error) { return struct{ Late bool }{!<-release}, nil }}}
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Jobs: jobs})
	conn, err := client.Dial(t.Context(), client.Config{URL: url, Timeout: 500 * time.Millisecond})
	require.NoError(t, err)
	require.ErrorContains(t, conn.Call(map[string]any{"verb": "slow", "task": "Chain-v0"}, nil), "timeout")
	close(release)
	_, err = conn.Make("Chain-v0", nil, gym.Batch{})
	require.ErrorContains(t, err, "lost the server at "+url)
}

// BenchmarkStep times a round trip over loopback.
func BenchmarkStep(b *testing.B) {
	conn := servertest.Dial(b, servertest.Serve(b, server.Config{Catalog: envs.Catalog()}))
	for _, lanes := range []int{1, 100, 5000, 200000} {
		b.Run(fmt.Sprint(lanes), func(b *testing.B) {
			env, err := conn.Make("Pendulum-v1", nil, gym.Batch{Lanes: lanes})
			require.NoError(b, err)
			out, actions := gym.NewResult(env.Spec()), make([]float32, lanes)
			require.NoError(b, env.Reset(gym.Seeded(0), out))
			for b.Loop() {
				if err := env.Step(actions, out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
