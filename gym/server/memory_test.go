//go:build !race

// These measure the heap, which the race detector changes, and take long under it.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/render"
)

func liveHeap() int {
	sample := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// settledHeap collects until nothing more goes: pooled buffers and closed sockets outlive several collections.
func settledHeap() int {
	const calmRounds = 3
	least := math.MaxInt
	for calm := 0; calm < calmRounds; calm++ {
		runtime.GC()
		if now := liveHeap(); now < least-64<<10 {
			least = now
			calm = 0
		}
	}
	return liveHeap()
}

// peakDuring returns the most live memory that work adds, as collections at every few percent of growth find it.
func peakDuring(work func()) int {
	defer debug.SetGCPercent(debug.SetGCPercent(3))
	before, peak, done := settledHeap(), make(chan int), make(chan struct{})
	go func() {
		for most := 0; ; {
			select {
			case <-done:
				peak <- max(most, liveHeap())
				return
			case <-time.After(time.Millisecond):
				most = max(most, liveHeap())
			}
		}
	}()
	work()
	close(done)
	return <-peak - before
}

func newRecorder(task *gym.Task, lanes int) Recorder { return render.NewRecorder(task, lanes) }

func unconnected() *connection {
	s := New(Config{Catalog: envs.Catalog(), NewRecorder: newRecorder, Limits: Limits{MaxConnectionMemory: 1 << 40, MaxMemory: 1 << 40}})
	return &connection{Server: s, account: account{limits: &s.Limits, total: &s.reserved}, envs: map[uint32]*hosted{}, trusted: true}
}

func (c *connection) ask(t *testing.T, format string, args ...any) []byte {
	reply, err := c.handleText(strings.NewReader(fmt.Sprintf(format, args...)))
	require.NoError(t, err)
	return reply
}

func sparseModel(states int, action string) string {
	var rows []string
	for state := range states {
		rows = append(rows, fmt.Sprintf(`"%d":{"%d":0.5,"%d":0.5}`, state, (state+1)%states, state*7%states/2*2+state%2))
	}
	return fmt.Sprintf(`{"states":%d,"discount":0.9,"actions":{%q:{"transitions":{%s},"rewards":{"3":1}},"stay":{}}}`, states, action, strings.Join(rows, ","))
}

func TestWhatAnEnvironmentHoldsIsWhatIsCounted(t *testing.T) {
	for _, c := range []struct{ make, then string }{
		{`"task":"Pendulum-v1","lanes":200000`, ""},
		{`"task":"CartPole-v1","lanes":100000,"options":{"sensing":"skip"},"autoreset":"same_step","totals":true`, ""},
		{`"task":"FrozenLake-v1","lanes":9000,"options":{"sensing":"plan","max_interval":200},"threads":2`, ""},
		{`"task":"Chain-v0","options":{"length":100000}`, ""},
		{`"task":"Tabular-v0","options":{"model":` + sparseModel(20000, "go") + `}`, ""},
		{`"task":"Chain-v0","render":true`, `{"verb":"render","env":1,"size":1500}`},
	} {
		conn := unconnected()
		before := settledHeap()
		conn.ask(t, `{"verb":"make",%s}`, c.make)
		conn.ask(t, `{"verb":"reset","env":1}`)
		if c.then != "" {
			conn.ask(t, "%s", c.then)
		}
		conn.giveBack(conn.borrowed)
		require.InEpsilon(t, settledHeap()-before, conn.held, 0.15, "%.100s", c.make)
		conn.ask(t, `{"verb":"close","env":1}`)
		require.Zero(t, conn.held)
	}
}

func TestARenderedBatchStaysWithinItsCount(t *testing.T) {
	conn := unconnected()
	before := settledHeap()
	conn.ask(t, `{"verb":"make","task":"ChainInterval-v0","options":{"max_ticks":0},"lanes":1000,"render":true}`)
	conn.ask(t, `{"verb":"reset","env":1}`)
	for range 20 {
		conn.ask(t, `{"verb":"step","env":1,"actions":[[0,31]%s]}`, strings.Repeat(",[0,31]", 999))
	}
	conn.giveBack(conn.borrowed)
	require.InEpsilon(t, settledHeap()-before, conn.held, 0.25)
}

func TestRequestsStayWithinWhatTheyBorrow(t *testing.T) {
	conn := unconnected()
	conn.ask(t, `{"verb":"make","task":"CartPole-v1","lanes":50000,"options":{"sensing":"skip"}}`)
	conn.ask(t, `{"verb":"reset","env":1}`)
	saved := conn.ask(t, `{"verb":"snapshot","env":1}`)
	for _, request := range []string{
		`{"verb":"snapshot","env":1}`, `{"verb":"restore","env":1,` + string(saved[1:]),
		`{"verb":"step","env":1,"actions":[[0,1]` + strings.Repeat(",[0,1]", 49999) + `]}`,
	} {
		conn.giveBack(conn.borrowed)
		peak := peakDuring(func() {
			_, err := conn.handleText(strings.NewReader(request))
			require.NoError(t, err)
		})
		require.Less(t, peak, conn.borrowed, "%.30s", request)
	}
}

func TestBuildingAndSolvingStayWithinWhatTheyReserve(t *testing.T) {
	for _, c := range []struct {
		id      string
		options gym.Options
	}{
		{"Chain-v0", gym.Options{"length": 100_000}},
		{"Chain-v0", gym.Options{"length": 3000, "sensing": "interval", "cost": 1}},
		{"Chain-v0", gym.Options{"length": 3000, "sensing": "interval", "cost": 1, "max_ticks": 100, "max_interval": 4}},
		{"FrozenLake-v1", gym.Options{"desc": "S" + strings.Repeat(strings.Repeat("F", 29)+"/F", 30) + strings.Repeat("F", 28) + "G", "sensing": "plan", "cost": 0.01, "max_interval": 8}},
		{"Tabular-v0", gym.Options{"model": json.RawMessage(sparseModel(20000, "go"))}},
	} {
		catalog, reserved := envs.Catalog(), 0
		catalog.Reserve = func(size int) error {
			reserved += size
			return nil
		}
		var task *gym.Task
		var err error
		peak := peakDuring(func() { task, err = catalog.Task(c.id, c.options) })
		require.NoError(t, err)
		require.Less(t, peak, reserved+1<<20, "building %s", c.id)

		reserved = 0
		peak = peakDuring(func() {
			_, err = dp.Solve(gym.WithReserve(context.Background(), catalog.Reserve), task, dp.Settings{Budget: 0.1})
		})
		require.NoError(t, err)
		require.Less(t, peak, reserved, "solving %s", c.id)
		require.Less(t, reserved, 8*peak+4<<20, "solving %s", c.id)
	}
}

func TestALongUnknownKeyStaysWithinWhatItBorrows(t *testing.T) {
	for _, letter := range []string{"a", "<", "\x7f", "\xff", "\u0080", `\b`} {
		conn := unconnected()
		request := `{"verb":"list","` + strings.Repeat(letter, 4<<20) + `":1}`
		refuse := func() {
			conn.giveBack(conn.borrowed)
			_, err := conn.handleText(strings.NewReader(request))
			require.ErrorContains(t, err, "unknown field")
		}
		// A buffer that is dropped in the middle of a collection still counts as live.
		peak := min(peakDuring(refuse), peakDuring(refuse), peakDuring(refuse))
		require.Less(t, peak, conn.borrowed, "%q", letter)
	}
}
