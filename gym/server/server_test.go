package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
)

// stock is a client that knows nothing of peekgym.
type stock struct {
	*websocket.Conn
	t *testing.T
}

func dial(t *testing.T, url string) stock {
	socket, response, err := websocket.DefaultDialer.Dial(url, nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	t.Cleanup(func() { _ = socket.Close() })
	return stock{socket, t}
}

func (s stock) ask(request any) string {
	if text, ok := request.(string); ok {
		require.NoError(s.t, s.WriteMessage(websocket.TextMessage, []byte(text)))
	} else {
		require.NoError(s.t, s.WriteMessage(websocket.BinaryMessage, request.([]byte)))
	}
	_, reply, err := s.ReadMessage()
	require.NoError(s.t, err)
	return string(reply)
}

func (s stock) refusal(request any) gym.Error {
	var failure wire.Failure
	reply := s.ask(request)
	require.NoError(s.t, json.Unmarshal([]byte(reply), &failure), reply)
	require.NotNil(s.t, failure.Error, "%.100s got %.100s", request, reply)
	return *failure.Error
}

func binary(verb wire.Verb, env uint32, body string) []byte {
	message := append(make([]byte, wire.HeaderSize), body...)
	wire.Header{Verb: verb, ID: 9, Env: env}.Put(message)
	return message
}

func TestBadRequestsNameTheirCauseAndChangeNothing(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Limits: server.Limits{MaxMessage: 4000}})
	troubled, calm := dial(t, url), dial(t, url)
	for _, s := range []stock{troubled, calm} {
		s.ask(`{"verb":"make","task":"PendulumGust-v0","lanes":2}`)
		s.ask(`{"verb":"reset","env":1,"seed":"123456789012345678901234567890"}`)
	}
	for _, c := range []struct {
		request any
		code    gym.Code
		says    string
	}{
		{`{"verb":`, wire.BadRequest, "malformed"},
		{`[1]`, wire.BadRequest, "JSON objects"},
		{`{"verb":"stpe"}`, wire.UnknownVerb, `did you mean "step"`},
		{`{"verb":"step","env":1,"action":[]}`, wire.BadRequest, `unknown field "action"`},
		{`{"verb":"step","env":"1"}`, wire.BadRequest, "env cannot be"},
		{`{"verb":"step","env":2,"actions":[]}`, wire.UnknownEnv, "no environment 2"},
		{`{"verb":"step","env":1}`, gym.BadAction, "shape [2 2]"},
		{`{"verb":"step","env":1,"actions":[0,0,0,0]}`, gym.BadAction, "shape [2 2]"},
		{`{"verb":"step","env":1,"actions":[[0],[0,0,0]]}`, gym.BadAction, "shape [2 2]"},
		{`{"verb":"step","env":1,"actions":[[0,0],[null,0]]}`, gym.BadAction, "torque of lane 1"},
		{`{"verb":"reset","env":1,"seed":1.5}`, gym.BadReset, "whole number"},
		{`{"verb":"reset","env":1,"seed":[1]}`, gym.BadReset, "1 seeds for 2 lanes"},
		{`{"verb":"reset","env":1,"mask":[true,null]}`, gym.BadReset, "true and false"},
		{`{"verb":"reset","env":1,"seed":1,"options":{"x_init":-1}}`, gym.BadReset, "x_init"},
		{`{"verb":"make","task":"Chain"}`, gym.UnknownTask, "Chain-v0"},
		{`{"verb":"make","task":"Chain-v0","lanes":0}`, gym.BadOption, "at least one lane"},
		{`{"verb":"make","task":"Chain-v0","lanes":9999999}`, gym.TooManyLanes, "1048576"},
		{`{"verb":"make","task":"Chain-v0","lanes":999}`, wire.MessageTooLarge, "fewer lanes"},
		{`{"verb":"list"}` + strings.Repeat(" ", 4000), wire.MessageTooLarge, "4000 bytes"},
		{[]byte{2, 0}, wire.BadRequest, "header of 16 bytes"},
		{binary(99, 1, ""), wire.UnknownVerb, "verb 99"},
		{binary(wire.VerbAttach, 1, ""), wire.BadRequest, "its header says 1"},
		{binary(wire.VerbStep, 1, "123"), gym.BadAction, "has 3"},
		{binary(wire.VerbStep, 1, strings.Repeat("0", 17)), gym.BadAction, "has more"},
		{binary(wire.VerbStep, 1, strings.Repeat("\xff", 16)), gym.BadAction, "NaN"},
		{binary(wire.VerbReset, 1, "{"), wire.BadRequest, "malformed"},
		{binary(wire.VerbRing, 1, ""), wire.BadRequest, "no mailbox"},
	} {
		refusal := troubled.refusal(c.request)
		require.Equal(t, c.code, refusal.Code, refusal.Message)
		require.Contains(t, refusal.Message, c.says)
		const step = `{"id":"x","verb":"step","env":1,"actions":[[1,1],[-1,1]]}`
		require.Equal(t, calm.ask(step), troubled.ask(step), c.says)
	}
}

func TestRepliesCarryTheRequestsID(t *testing.T) {
	s := dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog()}))
	require.Contains(t, s.ask(`{"id":18446744073709551617,"verb":"make","task":"Chain-v0"}`), `{"id":18446744073709551617,"env":1,`)
	require.Contains(t, s.ask(binary(wire.VerbStep, 5, "")), `{"id":9,"error":`)
	require.JSONEq(t, `{"id":"a"}`, s.ask(`{"id":"a","verb":"close","env":1}`))
	require.Equal(t, wire.UnknownEnv, s.refusal(`{"verb":"reset","env":1}`).Code)
}
