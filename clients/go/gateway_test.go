package client_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/clients/go/servertest"
)

const token = "correct-horse"

func gateway(t *testing.T, answer http.HandlerFunc) string {
	mock := httptest.NewServer(answer)
	t.Cleanup(mock.Close)
	return "ws://" + mock.Listener.Addr().String()
}

// relay is a gateway that accepts the websocket.
func relay(t *testing.T, talk func(*websocket.Conn)) string {
	return gateway(t, func(w http.ResponseWriter, r *http.Request) {
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if assert.NoError(t, err) {
			defer socket.Close()
			talk(socket)
		}
	})
}

func TestNoFailedHandshakeRepeatsTheToken(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte(token))
	for answer, want := range map[string]string{
		"HTTP/1.1 401 No\r\n\r\n" + `{"error":"bad ` + token + `"}`:                                 "token is missing or wrong",
		"HTTP/1.1 401 No\r\n\r\n" + `{"error":{"code":"unauthorized","message":"` + encoded + `"}}`: "token is missing or wrong",
		"HTTP/1.1 403 No\r\n\r\n" + `{"error":{"code":"forbidden","message":"` + token + `"}}`:      "HTTP status 403",
		"HTTP/1.1 502 " + token + "\r\n\r\n" + token:                                                "HTTP status 502",
		token + "\r\n\r\n": "not HTTP",
	} {
		url := gateway(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, answer)
		})
		_, err := client.Dial(t.Context(), client.Config{URL: url, Token: token})
		require.ErrorContains(t, err, want)
		require.NotContains(t, fmt.Sprintf("%+v", err), token)
		require.NotContains(t, fmt.Sprintf("%+v", err), encoded)
	}
}

func TestNoCloseReasonRepeatsTheToken(t *testing.T) {
	url := relay(t, func(socket *websocket.Conn) {
		_, _, _ = socket.ReadMessage()
		_ = socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.ClosePolicyViolation, token))
	})
	conn, err := client.Dial(t.Context(), client.Config{URL: url, Token: token})
	require.NoError(t, err)
	_, err = conn.Live()
	require.ErrorContains(t, err, "1008")
	require.NotContains(t, fmt.Sprintf("%v %+v %#v", err, conn, conn), token)
}

func TestAWrongPinSendsNothing(t *testing.T) {
	var requests atomic.Int32
	mock := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	mock.Config.ErrorLog = log.New(io.Discard, "", 0)
	mock.StartTLS()
	url := "wss://" + mock.Listener.Addr().String() + "#sha256=" + strings.Repeat("a", 64)
	_, err := client.Dial(t.Context(), client.Config{URL: url, Token: token})
	require.ErrorContains(t, err, "does not match")
	mock.Close()
	require.Zero(t, requests.Load())
}

func TestPingsAreAnsweredBetweenCallsAndClosingSaysSo(t *testing.T) {
	answered := make(chan bool)
	ended := make(chan error, 1)
	conn := servertest.Dial(t, relay(t, func(socket *websocket.Conn) {
		socket.SetPongHandler(func(string) error {
			answered <- true
			return nil
		})
		for {
			if _, _, err := socket.ReadMessage(); err != nil {
				ended <- err
				return
			}
			_ = socket.WriteMessage(websocket.TextMessage, []byte(`{"envs":[{"live":7}]}`))
			_ = socket.WriteMessage(websocket.PingMessage, nil)
		}
	}))
	for range 3 {
		live, err := conn.Live()
		require.NoError(t, err)
		require.EqualValues(t, 7, live[0].Live)
		<-answered
	}
	require.NoError(t, conn.Close())
	require.True(t, websocket.IsCloseError(<-ended, websocket.CloseNormalClosure))
}
