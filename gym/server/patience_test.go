package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/cmd/verbs"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
)

func TestAnyHalfSentMessageIsDropped(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Limits: server.Limits{MaxStall: 300 * time.Millisecond}})
	// Each frame promises 100 bytes, under a mask of zeros.
	const text, data = "\x81\xe4\x00\x00\x00\x00", "\x82\xe4\x00\x00\x00\x00"
	for _, half := range []string{text + `{"verb":`, data + "\x02", data + string(binary(wire.VerbStep, 1, "1234")), data + string(binary(9, 1, ""))} {
		s := dial(t, url)
		s.ask(`{"verb":"make","task":"Pendulum-v1","lanes":21}`)
		_, err := s.NetConn().Write([]byte(half))
		require.NoError(t, err)
	}
	silent := dial(t, url)
	silent.ask(`{"verb":"make","task":"Chain-v0"}`)
	eventuallyShows(t, url, "peekgym_connections 1")
	time.Sleep(400 * time.Millisecond)
	require.JSONEq(t, `{"observation":[0]}`, silent.ask(`{"verb":"reset","env":1}`))
}

// waiting serves the usual jobs, and one that holds its place until its client leaves.
func waiting(t *testing.T) (url string, started, ended chan bool) {
	jobs := verbs.All()
	started, ended = make(chan bool, 2), make(chan bool, 2)
	jobs["wait"] = server.Job{Run: func(ctx context.Context, _ *gym.Task, _ []byte) (any, error) {
		started <- true
		<-ctx.Done()
		ended <- true
		return nil, ctx.Err()
	}}
	return servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Jobs: jobs}), started, ended
}

const wait = `{"verb":"wait","task":"Chain-v0"}`

func TestAJobEndsWithItsClientThoughARequestIsQueued(t *testing.T) {
	url, started, ended := waiting(t)
	leaver := dial(t, url)
	for _, request := range []string{wait, `{"verb":"list"}`} {
		require.NoError(t, leaver.WriteMessage(websocket.TextMessage, []byte(request)))
	}
	<-started
	require.NoError(t, leaver.Close())
	select {
	case <-ended:
	case <-time.After(30 * time.Second):
		t.Fatal("the job runs on")
	}
}

func TestScoringDoesNotWaitForSolves(t *testing.T) {
	url, started, _ := waiting(t)
	for range 2 {
		require.NoError(t, dial(t, url).WriteMessage(websocket.TextMessage, []byte(wait)))
		<-started
	}
	const score = `{"verb":"score","task":"Chain-v0","arguments":{%s"episodes":{"return":[1],"task_return":[1],"discounted_return":[1],"cost":[0],"looks":[1]}}}`
	conn := servertest.Dial(t, url)
	var report struct {
		Episodes  int
		Optimum   *struct{ Value float64 }
		NoOptimum string `json:"no_optimum"`
	}
	require.NoError(t, conn.Call(json.RawMessage(fmt.Sprintf(score, `"patience":0,`)), &report))
	require.Equal(t, 1, report.Episodes)
	require.Contains(t, report.NoOptimum, "no time")
	require.NoError(t, conn.Call(json.RawMessage(fmt.Sprintf(score, "")), &report))
	require.InDelta(t, -1.0573, report.Optimum.Value, 1e-4)
}

func TestWhatIsSavedIsRestored(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Limits: server.Limits{MaxConnectionMemory: 8 << 20}})
	for _, id := range []string{"CartPole-v1", "Chain-v0"} {
		saved, refused := 0, 0
		for lanes := 3000; lanes < 12000; lanes += lanes / 10 {
			conn := servertest.Dial(t, url)
			env, err := conn.Make(id, gym.Options{"sensing": "skip"}, gym.Batch{Lanes: lanes})
			require.NoError(t, err)
			snapshot, err := env.Snapshot()
			if err != nil {
				require.Equal(t, wire.ConnectionMemory, gym.AsError(err, "").Code)
				refused++
				continue
			}
			require.NoError(t, env.Restore(snapshot, gym.NewResult(env.Spec())), "%d lanes of %s", lanes, id)
			saved++
		}
		require.Positive(t, min(saved, refused), "the sizes span the limit")
	}
}

func TestTextInErrorsCannotDriveATerminal(t *testing.T) {
	s := dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Jobs: verbs.All()}))
	for _, options := range []string{
		`{"model":{"states":["\u001b[2J"],"start":"x","actions":{"a":{}}}}`, `{"model":{"file":"\u001b[2J","base64":"ew=="}}`,
		`{"model":{"states":["\u009b2J"],"actions":{"a":{"rewards":1}}}}`,
	} {
		require.NotRegexp(t, "[\x1b\u009b]", s.refusal(`{"verb":"solve","task":"Tabular-v0","arguments":{"objective":"total"},"options":`+options+`}`).Message)
	}
	s.ask(`{"verb":"make","task":"Chain-v0"}`)
	require.Contains(t, s.ask(fmt.Sprintf(`{"verb":"reset","env":1,"seed":"1%0999d"}`, 0)), "observation")
}

func TestARefusalIsShortWhateverItNames(t *testing.T) {
	s := dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Jobs: verbs.All()}))
	for _, request := range []string{
		`{"verb":"make","task":"Chain-v0","options":{"NAME":1}}`, `{"verb":"solve","task":"Chain-v0","arguments":{"NAME":1}}`,
		`{"verb":"make","task":"Tabular-v0","options":{"model":{"states":2,"actions":{"NAME":{"rewards":"x"}}}}}`,
	} {
		reply := s.ask(strings.Replace(request, "NAME", strings.Repeat("<", 100_000), 1))
		require.True(t, strings.HasPrefix(reply, `{"error":`), request)
		require.Less(t, len(reply), 32<<10, request)
	}
}
