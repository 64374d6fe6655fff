//go:build linux && !race

package cli_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

var (
	soakConnections = flag.Int("connections", 256, "how many clients TestSoak keeps stepping")
	soakTime        = flag.Duration("soak", 2*time.Second, "for how long")
)

// train steps until ctx ends, and checks every step against the engine.
func train(ctx context.Context, remote *client.Env, seed int, steps *atomic.Int64) error {
	task, _ := envs.Catalog().Task(remote.Spec().Task, nil)
	local, _ := task.New(gym.Batch{})
	got, want, random := gym.NewResult(local.Spec()), gym.NewResult(local.Spec()), gym.Stream(seed)
	action := make([]float32, local.Spec().Action.Width())
	err := errors.Join(remote.Reset(gym.Seeded(uint64(seed)), got), local.Reset(gym.Seeded(uint64(seed)), want))
	for ; err == nil && ctx.Err() == nil; steps.Add(1) {
		local.Spec().Action.Sample(action, &random)
		err = errors.Join(remote.Step(action, got), local.Step(action, want))
		if err == nil && (!slices.Equal(got.Observation, want.Observation) || got.Reward[0] != want.Reward[0]) {
			err = errors.New("the server's step differs from the engine's")
		}
	}
	return err
}

// misbehave sends garbage, stalls, or vanishes in the middle of a request. It reports whether it got in.
func misbehave(ctx context.Context, url string, random *rand.Rand) bool {
	socket, response, err := new(websocket.Dialer).DialContext(ctx, url, nil)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	defer socket.Close()
	say := func(text string) { _ = socket.WriteMessage(websocket.TextMessage, []byte(text)) }
	say(`{"verb":"make","task":"PendulumGust-v0","lanes":20000}`)
	garbage := make([]byte, random.IntN(5000))
	for i := range garbage {
		garbage[i] = byte(random.Uint32())
	}
	switch random.IntN(4) {
	case 0:
		_ = socket.WriteMessage(1+random.IntN(2), garbage)
	case 1:
		_, _ = socket.NetConn().Write(garbage)
	case 2:
		for range 8 {
			say(`{"verb":"reset","env":1}`)
		}
		time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
	case 3:
		say(`{"verb":"solve","task":"FrozenLake-v1","options":{"map_name":"8x8","sensing":"plan","cost":0.01},"arguments":{"budget":200}}`)
	}
	time.Sleep(100 * time.Millisecond)
	_ = socket.NetConn().(*net.TCPConn).SetLinger(0) // As a killed process's socket goes.
	return true
}

func TestSoak(t *testing.T) {
	url, n := serveWithin2GB(t, "--max-stall 1s"), *soakConnections
	read := func(name string) float64 { return metric(t, url, name) }
	heap, goroutines, files, resident := read("go_memstats_heap_alloc_bytes"), read("go_goroutines"), read("process_open_fds"), read("process_resident_memory_bytes")

	var conns []*client.Conn
	var remotes []*client.Env
	for i := range n {
		conns = append(conns, servertest.Dial(t, url))
		env, err := conns[i].Make([]string{"PendulumGust-v0", "ChainInterval-v0", "CartPole-v1"}[i%3], nil, gym.Batch{})
		require.NoError(t, err)
		remotes = append(remotes, env)
	}
	idle := (read("process_resident_memory_bytes") - resident) / float64(n)
	require.Less(t, idle, 100e3, "bytes for an idle connection")

	ctx, stop := context.WithTimeout(t.Context(), *soakTime)
	defer stop()
	var clients sync.WaitGroup
	var steps, rogues atomic.Int64
	for i, remote := range remotes {
		clients.Go(func() { assert.NoError(t, train(ctx, remote, i, &steps)) })
	}
	for seed := range uint64(8) {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(seed, 4))
			for ctx.Err() == nil {
				if misbehave(ctx, url, random) {
					rogues.Add(1)
				}
			}
		})
	}
	// In a short soak these would set its length. They have a test of their own too.
	for *soakTime >= time.Minute && ctx.Err() == nil {
		for _, request := range greedy {
			request(t, url)
		}
	}
	clients.Wait()
	require.Positive(t, steps.Load())
	require.Positive(t, rogues.Load())
	for _, conn := range conns {
		require.NoError(t, conn.Close())
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Less(c, read("go_memstats_heap_alloc_bytes"), heap+4e6)
		assert.LessOrEqual(c, read("go_goroutines"), goroutines+2)
		assert.LessOrEqual(c, read("process_open_fds"), files)
		assert.Zero(c, read("peekgym_reserved_bytes"))
	}, 30*time.Second, 1500*time.Millisecond)
	t.Logf("%d connections took %d checked steps beside %d rogues; an idle one holds %.0f KB", n, steps.Load(), rogues.Load(), idle/1000)
}
