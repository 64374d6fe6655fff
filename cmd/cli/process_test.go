//go:build linux && !race

// These tests run a server as a process of its own, under a cap on memory that the race detector would break.
package cli_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		cli.Main(envs.Catalog())
		return
	}
	m.Run()
}

func serveWithin2GB(t *testing.T, flags string) (url string) {
	command := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -d 1953125 && exec "$0" serve --addr 127.0.0.1:0 `+flags, os.Args[0])
	out, _ := command.StdoutPipe()
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	url, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(url)
}

func metric(t *testing.T, url, name string) float64 {
	// It keeps one connection, so that its own descriptors are the same in every reading.
	response, err := http.Get("http" + url[2:] + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	value, err := strconv.ParseFloat(string(regexp.MustCompile(`\n` + name + ` (.*)`).FindSubmatch(page)[1]), 64)
	require.NoError(t, err)
	return value
}

func TestEachLimitJustBelowAndFarAbove(t *testing.T) {
	url := serveWithin2GB(t, "--max-solve 1s")
	makes := func(task, rest string) string { return fmt.Sprintf(`{"verb":"make","task":%q,%s}`, task, rest) }
	model := func(text string) string { return makes("Tabular-v0", fmt.Sprintf(`"options":{"model":%q}`, text)) }
	bomb := "a: &a0 [1,1,1,1,1,1,1,1,1,1]\n"
	for level := 1; level < 12; level++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", level, level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 10))
	}
	row := "[1" + strings.Repeat(",0", 999) + "]"
	padded := func(size int) string { return `{"verb":"list","id":"` + strings.Repeat("x", size) + `"}` }
	solves := func(options, arguments string) string {
		return fmt.Sprintf(`{"verb":"solve","task":"Chain-v0","options":{%s},"arguments":{%s}}`, options, arguments)
	}
	for _, c := range []struct {
		below, above string
		code         gym.Code
	}{
		{padded(63 << 20), padded(200 << 20), "message_too_large"},
		{makes("Pendulum-v1", `"lanes":1048576`), makes("Pendulum-v1", `"lanes":1000000000000`), "too_many_lanes"},
		{makes("ChainInterval-v0", `"options":{"max_interval":4096}`), makes("ChainInterval-v0", `"options":{"max_interval":1e9}`), "interval_too_long"},
		{
			makes("ChainInterval-v0", `"options":{"max_interval":4096},"lanes":16384`),
			makes("ChainInterval-v0", `"options":{"max_interval":4096},"lanes":1000000`), "step_too_long",
		},
		{makes("Pendulum-v1", `"lanes":60000,"render":true`), makes("Pendulum-v1", `"lanes":1000000,"render":true`), "connection_memory"},
		{`{"verb":"render","env":1,"size":4096}`, `{"verb":"render","env":1,"size":1000000}`, "bad_frame_size"},
		{model("{states: 400000, actions: {a: , b: }}"), model("{states: 1000000000, actions: {a: }}"), "model_too_large"},
		{model("{states: 1000, actions: {a: {transitions: [&r " + row + strings.Repeat(",*r", 999) + "]}}}"), model(bomb), "model_too_large"},
		{model("{states: 1, actions: {a: {transitions: [[1]]}}}"), model(strings.Repeat("[", 5000) + strings.Repeat("]", 5000)), "model_too_large"},
		{makes("Chain-v0", `"options":{"length":500000}`), model("[" + strings.Repeat("0,", 15<<20) + "]"), "connection_memory"},
		{solves(`"sensing":"plan"`, `"budget":0.9`), solves(`"sensing":"plan"`, `"budget":1000`), "solve_timeout"},
		{solves(`"length":1000`, ``), solves(`"length":30000,"discount":0.999999,"sensing":"interval","cost":1,"p_up":0.5`, ``), "solve_timeout"},
	} {
		conn := servertest.Dial(t, url)
		shown, err := conn.Make("Chain-v0", nil, gym.Batch{})
		require.NoError(t, err)
		require.NoError(t, conn.Call(json.RawMessage(makes("Chain-v0", `"render":true`)), nil))
		require.NoError(t, conn.Call(json.RawMessage(`{"verb":"reset","env":2}`), nil))
		send := func(text string) error {
			return conn.Call(json.RawMessage(strings.Replace(text, `"env":1`, `"env":2`, 1)), nil)
		}
		require.Equal(t, c.code, gym.AsError(cmp.Or(send(c.above), io.EOF), "").Code, "%.80s", c.above)
		require.NoError(t, send(c.below), "%.80s", c.below)
		require.NoError(t, shown.Reset(gym.Reset{}, gym.NewResult(shown.Spec())))
		require.NoError(t, conn.Close())
		require.Eventually(t, func() bool { return metric(t, url, "peekgym_reserved_bytes") == 0 }, 10*time.Second, 5*time.Millisecond)
	}

	var refusal error
	for range 20 {
		var env *client.Env
		if env, refusal = servertest.Dial(t, url).Make("PendulumSkip-v0", nil, gym.Batch{Lanes: gym.MaxLanes}); refusal != nil {
			break
		}
		require.NoError(t, env.Reset(gym.Seeded(0), &gym.Result{}))
	}
	require.ErrorContains(t, refusal, "the server's 1024 MiB are in use")
	_, err := servertest.Dial(t, url).Make("Pendulum-v1", nil, gym.Batch{})
	require.NoError(t, err, "a small client is served all the same")
}
