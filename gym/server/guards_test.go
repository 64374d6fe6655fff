package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/cmd/verbs"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/envs/pendulum"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
)

func get(t *testing.T, url, path, token string) (int, string) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http"+url[2:]+path, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func eventuallyShows(t *testing.T, url string, lines ...string) {
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, page := get(t, url, "/metrics", servertest.Key)
		for _, line := range lines {
			require.Contains(c, page, "\n"+line+"\n")
		}
	}, 20*time.Second, 10*time.Millisecond)
}

func TestHandshakes(t *testing.T) {
	open, locked := servertest.Serve(t, server.Config{}), servertest.Serve(t, server.Config{Token: "secret"})
	for _, c := range []struct {
		url    string
		header http.Header
		status int
	}{
		{open, nil, 101},
		{open, http.Header{"Origin": {"http" + open[2:]}}, 101},
		{open, http.Header{"Origin": {"http://page.example"}}, 403},
		{open, http.Header{"Origin": {"null"}}, 403},
		{open, http.Header{"Origin": {"http://localhost:3000"}}, 403},
		{open, http.Header{"Origin": {"http://rebound.example"}, "Host": {"rebound.example"}}, 403},
		{open, http.Header{"Sec-WebSocket-Protocol": {"peekgym.v0"}}, 400},
		{open, http.Header{"X-Forwarded-For": {"192.0.2.1"}}, 401},
		{open, http.Header{"X-Forwarded-Proto": {"https"}}, 401},
		{open, http.Header{"X-Real-IP": {""}}, 401},
		{open, http.Header{"Forwarded": {"for=192.0.2.1"}}, 401},
		{open, http.Header{"Via": {"1.1 proxy"}, "Authorization": {"Bearer "}}, 401},
		{locked, http.Header{"Authorization": {"Bearer " + servertest.Key}}, 401},
		{locked, http.Header{"Authorization": {"Basic secret"}}, 401},
		{locked, http.Header{"Authorization": {"bearer SECRET"}}, 401},
		{locked, http.Header{"Authorization": {"bearer secret"}, "X-Forwarded-For": {"192.0.2.1"}}, 101},
		{locked, http.Header{"Authorization": {"BEARER  secret"}}, 101},
		{locked, nil, 401},
		{locked + "/?token=secret", nil, 401},
		{locked, http.Header{"Authorization": {"Bearer secre"}}, 401},
		{locked, http.Header{"Authorization": {"Bearer secret"}, "Host": {"lab.example"}}, 101},
	} {
		socket, response, _ := new(websocket.Dialer).Dial(c.url, c.header)
		require.Equal(t, c.status, response.StatusCode, c)
		require.Equal(t, c.status == 401, strings.HasPrefix(response.Header.Get("WWW-Authenticate"), "Bearer "), c)
		if _ = response.Body.Close(); socket != nil {
			require.NoError(t, socket.Close())
		}
	}
	for path, want := range map[string]int{"/healthz": 200, "/metrics": 401} {
		status, _ := get(t, locked, path, "")
		require.Equal(t, want, status)
	}
	_, page := get(t, locked, "/metrics", "secret")
	require.Contains(t, page, `peekgym_errors_total{code="unauthorized"} 7`)
	config := client.Config{URL: locked, Token: "wrong"}
	_, err := client.Dial(t.Context(), config)
	require.ErrorContains(t, err, locked+": the token is missing or wrong")
	require.NotContains(t, fmt.Sprintf("%v %+v %#v", config, config, config), "wrong")
}

func TestMemoryAndConnectionsAreSharedOutAndComeBack(t *testing.T) {
	limits := server.Limits{MaxConnectionMemory: 20 << 20, MaxMemory: 30 << 20, MaxConnections: 3}
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Limits: limits})
	const large = `{"verb":"make","task":"Pendulum-v1","lanes":150000}`
	first, second, small := dial(t, url), dial(t, url), dial(t, url)
	require.Contains(t, first.ask(large), `"env":1`)
	require.Equal(t, wire.ConnectionMemory, first.refusal(large).Code)
	require.Equal(t, wire.ServerMemory, second.refusal(large).Code)
	require.Contains(t, small.ask(`{"verb":"make","task":"Chain-v0"}`), `"env":1`)
	_, err := client.Dial(t.Context(), client.Config{URL: url})
	require.Equal(t, wire.TooManyConnections, gym.AsError(err, "").Code)

	require.NoError(t, first.Close())
	eventuallyShows(t, url, "peekgym_connections 2", "peekgym_reserved_bytes 0", "peekgym_environments 1")
	require.Contains(t, second.ask(large), `"env":1`)
}

func TestAStalledMessageIsDroppedButSilenceIsNot(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Limits: server.Limits{MaxStall: 500 * time.Millisecond}})
	silent, deaf, mute := dial(t, url), dial(t, url), dial(t, url)
	silent.ask(`{"verb":"make","task":"Chain-v0"}` + strings.Repeat(" ", 50_000))
	deaf.ask(`{"verb":"make","task":"Pendulum-v1","lanes":100000}`)
	for range 40 {
		require.NoError(t, deaf.WriteMessage(websocket.BinaryMessage, binary(wire.VerbReset, 1, "")))
	}
	half, err := mute.NextWriter(websocket.TextMessage)
	require.NoError(t, err)
	_, err = half.Write(make([]byte, 1<<20))
	require.NoError(t, err)
	eventuallyShows(t, url, "peekgym_connections 1", "peekgym_reserved_bytes 0")
	require.JSONEq(t, `{"observation":[0]}`, silent.ask(`{"verb":"reset","env":1}`))
}

// brittle is a pendulum that breaks under full torque.
type brittle struct{ pendulum.Pendulum }

func (b *brittle) Build() (gym.Dynamics, error) { return b, nil }

func (b *brittle) Tick(block *gym.Block) {
	if slices.Contains(block.Control[0], 2) {
		panic("snapped")
	}
	b.Pendulum.Tick(block)
}

func TestAPanicEndsOnlyItsEnvironment(t *testing.T) {
	catalog := envs.Catalog().With(gym.Entry{ID: "Brittle", Config: func() gym.Config { return new(brittle) }})
	conn := servertest.Dial(t, servertest.Serve(t, server.Config{Catalog: catalog}))
	batch, actions := gym.Batch{Lanes: 5000, Threads: 3}, make([]float32, 5000)
	doomed, err := conn.Make("Brittle", nil, batch)
	require.NoError(t, err)
	spared, _ := conn.Make("Brittle", nil, batch)
	out := gym.NewResult(spared.Spec())
	require.NoError(t, errors.Join(doomed.Reset(gym.Reset{}, out), spared.Reset(gym.Reset{}, out)))
	require.ErrorContains(t, doomed.Step(append(actions[1:5000:5000], 2), out), "its environment is closed: snapped")
	require.ErrorContains(t, doomed.Step(actions, out), "no environment 1")
	require.NoError(t, spared.Step(actions, out))
}

func TestAJobEndsWithItsClientOrItsTime(t *testing.T) {
	started, ended := make(chan bool, 2), make(chan error, 2)
	jobs := map[string]server.Job{"wait": {Run: func(ctx context.Context, _ *gym.Task, _ []byte) (any, error) {
		started <- true
		<-ctx.Done()
		ended <- ctx.Err()
		return nil, context.Cause(ctx)
	}}}
	const request = `{"verb":"wait","task":"Chain-v0"}`
	leaver := dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Jobs: jobs}))
	require.NoError(t, leaver.WriteMessage(websocket.TextMessage, []byte(request)))
	<-started
	require.NoError(t, leaver.Close())
	require.ErrorIs(t, <-ended, context.Canceled)

	stayer := dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Jobs: jobs, Limits: server.Limits{MaxSolve: 50 * time.Millisecond}}))
	require.Equal(t, wire.SolveTimeout, stayer.refusal(request).Code)
	require.Contains(t, stayer.ask(`{"verb":"list"}`), "Chain-v0")
}

// Goroutines share one connection, and each checks random calls against an engine of its own.
func TestRandomCallsMatchTheEngine(t *testing.T) {
	catalog := envs.Catalog()
	conn := servertest.Dial(t, servertest.Serve(t, server.Config{Catalog: catalog}))
	for seed, entry := range slices.Concat(catalog.Entries, catalog.Entries) {
		t.Run(entry.ID, func(t *testing.T) {
			t.Parallel()
			random, stream := rand.New(rand.NewPCG(uint64(seed), 3)), gym.Stream(seed)
			sensing := []string{"full", "skip", "interval", "plan"}[random.IntN(4)]
			options := gym.Merge(entry.Example, gym.Options{"sensing": sensing, "fee_timing": "look", "max_ticks": 7, "max_interval": 3})
			batch := gym.Batch{Lanes: 1 + random.IntN(5), Autoreset: []gym.Autoreset{gym.NextStep, gym.SameStep, gym.Disabled}[seed%3]}
			task, _ := catalog.Task(entry.ID, options)
			oracle, _ := task.New(batch)
			remote, err := conn.Make(entry.ID, options, batch)
			require.NoError(t, err)
			want, got, actions := gym.NewResult(oracle.Spec()), gym.NewResult(oracle.Spec()), make([]float32, batch.Lanes*oracle.Spec().Action.Width())
			saved, _ := oracle.Snapshot()
			for range 300 {
				oracle.Spec().Action.Sample(actions, &stream)
				call := func(env gym.Env, out *gym.Result) error { return env.Step(actions, out) }
				switch how := gym.Seeded(random.Uint64()); random.IntN(12) {
				case 0:
					how.Mask = make([]bool, batch.Lanes)
					how.Mask[random.IntN(batch.Lanes)] = true
					fallthrough
				case 1:
					call = func(env gym.Env, out *gym.Result) error { return env.Reset(how, out) }
				case 2:
					actions[random.IntN(len(actions))] = float32(math.Inf(1))
				case 3:
					saved, _ = remote.Snapshot()
				case 4:
					call = func(env gym.Env, out *gym.Result) error { return env.Restore(saved, out) }
				}
				if refusal, err := call(oracle, want), call(remote, got); refusal != nil {
					require.Equal(t, gym.AsError(refusal, "").Code, gym.AsError(err, "").Code)
				} else {
					require.NoError(t, err)
					require.Equal(t, want.Observation, got.Observation)
					require.Equal(t, want.Reward, got.Reward)
				}
			}
		})
	}
}

// FuzzRequests sends a message after a valid start. The reply may be any refusal but a task's failure.
func FuzzRequests(f *testing.F) {
	for _, text := range []string{
		`{"id":1,"verb":"make","task":"FrozenLake-v1","options":{"desc":["SF","HG"],"sensing":"plan"},"lanes":3,"autoreset":"same_step"}`,
		`{"verb":"step","env":1,"actions":[[1,0,1],[0,1,0]]}`, `{"verb":"reset","env":1,"seed":["1",null],"mask":[true,false],"options":{}}`,
		`{"verb":"render","env":1,"lane":1,"back":0,"size":64}`, `{"verb":"restore","env":1,"snapshot":"cGVlaw=="}`, `{"verb":"watch","live":1}`,
		`{"verb":"value","task":"Chain-v0","options":{"length":2},"arguments":{"policy":[{"controls":[0]},{"controls":[1],"interval":1}]}}`,
		`{"verb":"solve","task":"MeasuringValue-v0","options":{"sensing":"skip","cost":0.1},"arguments":{"budget":0.01}}`,
		`{"verb":"score","task":"Chain-v0","arguments":{"episodes":{"seed":1,"return":[1],"task_return":[1],"discounted_return":[1],"cost":[0],"looks":[1]}}}`,
	} {
		f.Add(false, []byte(text))
	}
	f.Add(true, binary(wire.VerbStep, 1, strings.Repeat("\x00", 48)))
	f.Add(true, binary(wire.VerbReset, 1, `{"seed":5}`))
	f.Add(true, binary(wire.VerbRender, 1, `{"size":64}`))
	limits := server.Limits{MaxConnectionMemory: 200 << 20, MaxSolve: 200 * time.Millisecond}
	url := servertest.Serve(f, server.Config{Catalog: envs.Catalog(), Jobs: verbs.All(), Limits: limits})
	f.Fuzz(func(t *testing.T, isBinary bool, message []byte) {
		s := dial(t, url)
		// Closing with a reset leaves no port waiting, of which a fuzzer would soon run out.
		require.NoError(t, s.NetConn().(*net.TCPConn).SetLinger(0))
		s.ask(`{"verb":"make","task":"Chain-v0","options":{"sensing":"plan","max_interval":2},"lanes":2,"render":true}`)
		s.ask(`{"verb":"reset","env":1,"seed":0}`)
		var request any = string(message)
		if isBinary {
			request = message
		}
		require.NotContains(t, s.ask(request), `"code":"task_failed"`)
		require.Contains(t, s.ask(`{"id":7,"verb":"close","env":1}`), `{"id":7`)
	})
}
