//go:build linux

package server_test

import (
	"encoding/json"
	"math"
	"net/http"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/server"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/vec"
)

// mailClient steps through a mailbox as docs/protocol.md says, beside an engine in this process.
type mailClient struct {
	stock
	env, id                   uint32
	posted, answered, polling *atomic.Uint32
	request                   *wire.Actions
	reply                     *wire.Frame

	twin   gym.Env
	want   *gym.Result
	random gym.Stream
}

func newMailClient(t *testing.T, id string) *mailClient {
	t.Setenv("PEEKGYM_POLL", "1")
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog(), Private: true})
	socket, response, err := websocket.DefaultDialer.Dial(url, http.Header{"Authorization": {"Bearer " + servertest.Key}})
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	t.Cleanup(func() { _ = socket.Close() })
	c := &mailClient{stock: stock{socket, t}}

	// Under same_step no action is ignored, so a bad one is always refused.
	var made wire.Made
	text := c.ask(`{"verb":"make","task":"` + id + `","options":{"max_ticks":7},"lanes":3,"autoreset":"same_step","share":true}`)
	require.NoError(t, json.Unmarshal([]byte(text), &made))
	require.NotNil(t, made.Mailbox, text)
	c.env = made.Env
	c.open(made.Mailbox, made.Spec)
	c.ask(binary(wire.VerbReset, c.env, `{"seed":5}`))

	task, err := envs.Catalog().Task(id, gym.Options{"max_ticks": 7})
	require.NoError(t, err)
	c.twin, err = task.New(gym.Batch{Lanes: 3, Autoreset: gym.SameStep})
	require.NoError(t, err)
	c.want = gym.NewResult(c.twin.Spec())
	require.NoError(t, c.twin.Reset(gym.Seeded(5), c.want))
	return c
}

func (c *mailClient) open(box *wire.Mailbox, spec gym.Spec) {
	file, err := os.OpenFile(box.Path, os.O_RDWR, 0)
	require.NoError(c.t, err)
	defer file.Close()
	memory, err := unix.Mmap(int(file.Fd()), 0, box.Size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = unix.Munmap(memory) })
	words := vec.View[atomic.Uint32](memory)
	c.posted = &words[box.Posted/4]
	c.answered = &words[box.Answered/4]
	c.polling = &words[box.Polling/4]
	c.request = wire.NewActions(spec, memory[box.Request:])
	c.reply = wire.NewFrame(spec, memory[box.Reply:])
}

func (c *mailClient) write(actions []float32) {
	c.request.Pack(actions)
	c.id++
}

func (c *mailClient) post() { c.posted.Store(2 * c.id) }

func (c *mailClient) isAnswered() bool { return c.answered.Load() == c.id }

func (c *mailClient) ring() string {
	c.posted.Store(2*c.id + 1)
	header := make([]byte, wire.HeaderSize)
	wire.Header{Verb: wire.VerbRing, ID: c.id, Env: c.env}.Put(header)
	return c.ask(header)
}

func (c *mailClient) deliverByRing() {
	reply := c.ring()
	require.Len(c.t, reply, wire.HeaderSize, reply)
	require.Equal(c.t, c.id, wire.ReadHeader([]byte(reply)).ID)
}

// deliverByTheBook takes whichever way the server's polling allows.
func (c *mailClient) deliverByTheBook() {
	if c.polling.Load() == 1 {
		c.post()
		deadline := time.Now().Add(time.Millisecond)
		for c.polling.Load() == 1 && time.Now().Before(deadline) {
			if c.isAnswered() {
				return
			}
		}
	}
	c.deliverByRing()
}

// deliverByPoll returns once the server has tried the step, with no ring. A poll is too brief to catch
// on a busy machine, but one may follow any request, so this asks for the count of steps until it rises.
func (c *mailClient) deliverByPoll() {
	tried := func() uint64 {
		var lives wire.Lives
		require.NoError(c.t, json.Unmarshal([]byte(c.ask(`{"verb":"live"}`)), &lives))
		return lives.Envs[0].Steps
	}
	before := tried()
	c.post()
	deadline := time.Now().Add(time.Minute)
	for tried() == before {
		require.True(c.t, time.Now().Before(deadline), "the server never looked in the mailbox")
	}
}

func (c *mailClient) randomActions() []float32 {
	spec := c.twin.Spec()
	actions := make([]float32, spec.Lanes*spec.Action.Width())
	spec.Action.Sample(actions, &c.random)
	return actions
}

// play takes random steps, and checks each against the twin.
func (c *mailClient) play(steps int, deliver func()) {
	for range steps {
		actions := c.randomActions()
		require.NoError(c.t, c.twin.Step(actions, c.want))
		c.write(actions)
		deliver()
		require.True(c.t, c.isAnswered())
		require.Equal(c.t, c.id, c.reply.Unpack())
		require.Equal(c.t, *c.want, c.reply.Result)
	}
}

func (c *mailClient) writeBadActions() {
	c.write(slices.Repeat([]float32{float32(math.NaN())}, len(c.request.Values())))
}

func (c *mailClient) ringForRefusal() {
	var failure wire.Failure
	require.NoError(c.t, json.Unmarshal([]byte(c.ring()), &failure))
	require.NotNil(c.t, failure.Error)
	require.Equal(c.t, gym.BadAction, failure.Error.Code)
	require.False(c.t, c.isAnswered())
}

// mailTasks have continuous and discrete messages.
var mailTasks = []string{"PendulumGust-v0", "ChainInterval-v0"}

func TestRungStepsEqualTheEngines(t *testing.T) {
	for _, id := range mailTasks {
		c := newMailClient(t, id)
		c.play(20, c.deliverByRing)
		c.writeBadActions()
		c.ringForRefusal()
		c.play(20, c.deliverByRing)
		c.play(300, c.deliverByTheBook)
	}
}

func TestPolledStepsEqualTheEngines(t *testing.T) {
	if runtime.GOARCH != "amd64" || parallel.Cores() < 2 {
		t.Skip("a server polls only on amd64, and with a core to spare")
	}
	for _, id := range mailTasks {
		c := newMailClient(t, id)
		// The first ring tells the server which mailbox to watch.
		c.play(1, c.deliverByRing)
		c.play(3, c.deliverByPoll)
		c.play(1, func() {
			c.deliverByPoll()
			c.deliverByRing() // A late ring must not take the step again.
		})
		c.writeBadActions()
		c.deliverByPoll()
		c.ringForRefusal()
		c.play(1, c.deliverByPoll)
	}
}

func TestOnlyAPrivateServerSharesMemory(t *testing.T) {
	s := dial(t, servertest.Serve(t, server.Config{Catalog: envs.Catalog()}))
	var made wire.Made
	require.NoError(t, json.Unmarshal([]byte(s.ask(`{"verb":"make","task":"Chain-v0","share":true}`)), &made))
	require.NotZero(t, made.Env)
	require.Nil(t, made.Mailbox)
}
