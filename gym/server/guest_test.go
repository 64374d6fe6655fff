package server_test

import (
	"context"
	"encoding/json"
	"math"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/vec"
)

// lender is a client with one lane of a world, written from the protocol's page.
type lender struct {
	t      *testing.T
	socket *websocket.Conn
	made   wire.Made
}

var gauge = gym.Outline{Name: "gauge", Control: gym.NewDiscrete("valve", 3), Observation: gym.NewBox(gym.Field{Name: "level", High: 100})}

func lend(t *testing.T, options gym.Options) *lender {
	socket, response, err := websocket.DefaultDialer.Dial(servertest.Serve(t, server.Config{Catalog: envs.Catalog()}), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	t.Cleanup(func() { _ = socket.Close() })
	l := &lender{t: t, socket: socket}
	request := gym.Options{"verb": "make", "task": gym.OutsideID, "options": gym.Merge(options, gym.Options{"world": gauge})}
	require.NoError(t, json.Unmarshal(l.text(request), &l.made))
	require.NotNil(t, l.made.Layout.World)
	return l
}

func (l *lender) text(request gym.Options) []byte {
	require.NoError(l.t, l.socket.WriteJSON(request))
	return l.read()
}

func (l *lender) read() []byte {
	_, reply, err := l.socket.ReadMessage()
	require.NoError(l.t, err)
	return append(vec.Aligned(len(reply))[:0], reply...)
}

func (l *lender) send(verb wire.Verb, message []byte) []byte {
	wire.Header{Verb: verb, Env: l.made.Env}.Put(message)
	require.NoError(l.t, l.socket.WriteMessage(websocket.BinaryMessage, message))
	return l.read()
}

func (l *lender) reset() []byte { return l.send(wire.VerbReset, make([]byte, wire.HeaderSize)) }

func (l *lender) step(action ...int64) []byte {
	message := vec.Aligned(l.made.Layout.World.AnswerSize)
	copy(vec.View[int64](message[wire.HeaderSize:]), action)
	return l.send(wire.VerbStep, message)
}

func (l *lender) answer(level, reward float64) []byte {
	world := l.made.Layout.World
	message := vec.Aligned(world.AnswerSize)
	*first[float64](message, world.Answer, "truth") = level
	*first[float64](message, world.Answer, "reward") = reward
	return l.send(wire.VerbStep, message)
}

func first[T any](message []byte, columns []wire.Column, name string) *T {
	for _, column := range columns {
		if column.Name == name {
			return &vec.View[T](message[column.Offset:])[0]
		}
	}
	return nil
}

func TestAWorldInTheClientIsCalledForEachTick(t *testing.T) {
	l := lend(t, gym.Options{"sensing": "interval", "cost": 2})
	layout := l.made.Layout
	require.Equal(t, wire.VerbStart, wire.ReadHeader(l.reset()).Verb)
	require.Equal(t, float32(50), *first[float32](l.answer(50, 0), layout.Columns, "observation"))

	reply := l.step(2, 2)
	for tick := range 3 {
		require.Equal(t, wire.VerbTick, wire.ReadHeader(reply).Verb)
		require.Equal(t, float32(2), *first[float32](reply, layout.World.Call, "control"))
		reply = l.answer(float64(40-tick), 10)
	}
	require.Equal(t, wire.VerbStep, wire.ReadHeader(reply).Verb)
	require.Equal(t, float32(38), *first[float32](reply, layout.Columns, "observation"))
	require.Equal(t, 28.0, *first[float64](reply, layout.Columns, "reward"))
}

func TestAStepThatIsLeftUnfinishedNeedsAReset(t *testing.T) {
	l := lend(t, nil)
	l.reset()
	l.answer(1, 0)
	l.step(0)
	require.Contains(t, string(l.text(gym.Options{"verb": "snapshot", "env": l.made.Env})), "never answered")
	require.Contains(t, string(l.text(gym.Options{"verb": "step", "env": l.made.Env, "actions": []int{0}})), "binary form")

	require.Equal(t, wire.VerbStart, wire.ReadHeader(l.reset()).Verb)
	l.answer(1, 0)
	l.step(0)
	require.Contains(t, string(l.answer(math.NaN(), 0)), "bad_world")
	require.Contains(t, string(l.step(0)), "needs_reset")
}

func TestABadOutlineIsRefused(t *testing.T) {
	for cause, change := range map[string]func(*gym.Outline){
		"from 1 to 32768":      func(o *gym.Outline) { o.Observation.Fields = nil },
		"must be a box":        func(o *gym.Outline) { o.Control.Kind = "graph" },
		"counts from 0":        func(o *gym.Outline) { o.Control = gym.NewDiscrete("valve", 1<<30) },
		"each field":           func(o *gym.Outline) { o.Parts = []string{"a", "b"} },
		"labels and handles":   func(o *gym.Outline) { o.Handles = []int{1} },
		"must not be negative": func(o *gym.Outline) { o.MaxTicks = -1 },
	} {
		outline := gauge
		change(&outline)
		_, err := envs.Catalog().Task(gym.OutsideID, gym.Options{"world": outline})
		require.ErrorContains(t, err, cause)
	}
}

func TestOnlyAPrivateServerTrains(t *testing.T) {
	talk := func(context.Context, *server.Dialog, wire.Job) (any, error) { return struct{}{}, nil }
	config := server.Config{Catalog: envs.Catalog(), Conversations: map[string]server.Conversation{"train": talk}}
	conn := servertest.Dial(t, servertest.Serve(t, config))
	require.ErrorContains(t, conn.Call(gym.Options{"verb": "train"}, nil), "only for a process's own server")
}
