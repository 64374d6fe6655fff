//go:build linux && !race

package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/ownerkey"
)

// greedy are ways to make a server hold much on a small request. Each is served or refused, and the server lives.
var greedy = map[string]func(t *testing.T, url string){
	"a long name in a long plan": func(t *testing.T, url string) {
		model := fmt.Sprintf("{states: 30000, discount: 0.9, actions: {%s: {rewards: 1}}}", strings.Repeat("x", 1000))
		request := fmt.Sprintf(`{"verb":"solve","task":"Tabular-v0","options":{"model":%q,"sensing":"plan","cost":1,"max_interval":32}}`, model)
		conn := servertest.Dial(t, url)
		defer conn.Close()
		requireNoMemory(t, conn.Call(json.RawMessage(request), nil))
	},
	"idle watchers of closed models": func(t *testing.T, url string) {
		for range 14 {
			owner, watcher := servertest.Dial(t, url), servertest.Dial(t, url)
			defer watcher.Close()
			env, err := owner.Make("Chain-v0", gym.Options{"length": 600_000}, gym.Batch{})
			require.NoError(t, err)
			_, err = watcher.Watch(env.Live())
			require.NoError(t, err)
			require.NoError(t, env.Close())
			require.NoError(t, owner.Close())
		}
	},
	"watchers that do not read a large model": func(t *testing.T, url string) {
		owner := servertest.Dial(t, url)
		defer owner.Close()
		env, err := owner.Make("Tabular-v0", gym.Options{"model": "{states: 1, actions: {a: }} #" + strings.Repeat("x", 12<<20)}, gym.Batch{})
		require.NoError(t, err)
		for range 120 {
			socket := dialAsOwner(t, url)
			defer socket.Close()
			require.NoError(t, socket.WriteJSON(wire.Watch{Envelope: wire.Envelope{Verb: "watch"}, Live: env.Live()}))
			// The first bytes show that the reply has been made.
			_, reply, err := socket.NextReader()
			require.NoError(t, err)
			start, _ := io.ReadAll(io.LimitReader(reply, 100))
			require.NotContains(t, string(start), wire.Unauthorized)
		}
	},
	"a large snapshot": func(t *testing.T, url string) {
		conn := servertest.Dial(t, url)
		defer conn.Close()
		env, err := conn.Make("CartPole-v1", gym.Options{"sensing": "skip"}, gym.Batch{Lanes: 250_000})
		require.NoError(t, err)
		snapshot, err := env.Snapshot()
		require.NoError(t, err)
		require.NoError(t, env.Restore(snapshot, gym.NewResult(env.Spec())))
	},
}

func dialAsOwner(t *testing.T, url string) *websocket.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "ws://"))
	require.NoError(t, err)
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return conn, nil }}
	socket, response, err := dialer.Dial(url, http.Header{ownerkey.Header: {ownerkey.Prove(conn)}})
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return socket
}

func requireNoMemory(t *testing.T, err error) {
	require.Error(t, err)
	require.Contains(t, []gym.Code{wire.ConnectionMemory, wire.ServerMemory}, gym.AsError(err, "").Code)
}

func TestGreedyRequestsStayWithin2GB(t *testing.T) {
	url := serveWithin2GB(t, "")
	for name, request := range greedy {
		t.Run(name, func(t *testing.T) {
			request(t, url)
			require.Eventually(t, func() bool { return metric(t, url, "peekgym_reserved_bytes") == 0 }, 20*time.Second, 5*time.Millisecond)
		})
	}
}
