package cli_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/configdir"
	"github.com/peekgym/peekgym/internal/ownerkey"
)

// No server of this package's tests may keep its key in the home folder.
func init() {
	if os.Getenv(configdir.Variable) == "" {
		folder, _ := filepath.Abs("../../build/config")
		_ = os.Setenv(configdir.Variable, folder)
	}
}

type served struct {
	url  string
	out  *bufio.Reader
	stop func()
}

func startServer(t *testing.T, flags string) served {
	// The command sets these for the whole process.
	threads := runtime.GOMAXPROCS(0)
	memory := debug.SetMemoryLimit(-1)
	ctx, cancel := context.WithCancel(context.Background())
	reader, writer := io.Pipe()
	command := cli.New(envs.Catalog())
	command.SetArgs(strings.Fields("serve " + flags))
	command.SetOut(writer)
	command.SetErr(io.Discard)
	var running sync.WaitGroup
	running.Go(func() { writer.CloseWithError(command.ExecuteContext(ctx)) })
	stop := func() {
		cancel()
		running.Wait()
		runtime.GOMAXPROCS(threads)
		debug.SetMemoryLimit(memory)
	}
	t.Cleanup(stop)
	out := bufio.NewReader(reader)
	line, err := out.ReadString('\n')
	require.NoError(t, err)
	return served{strings.TrimSpace(line), out, stop}
}

func (s served) token(t *testing.T) string {
	line, err := s.out.ReadString('\n')
	require.NoError(t, err)
	return strings.TrimPrefix(strings.TrimSpace(line), "PEEKGYM_TOKEN=")
}

func freshConfig(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), "config")
	t.Setenv(configdir.Variable, folder)
	t.Setenv("PEEKGYM_TOKEN", "")
	return folder
}

func requireOwnerOnly(t *testing.T, path string) {
	for _, each := range []string{path, filepath.Dir(path)} {
		info, err := os.Stat(each)
		require.NoError(t, err)
		if runtime.GOOS != "windows" {
			require.Zero(t, info.Mode().Perm()&0o077, each)
		}
	}
}

func tryDial(t *testing.T, url, token string) error {
	conn, err := client.Dial(t.Context(), client.Config{URL: url, Token: token})
	if err != nil {
		return err
	}
	return conn.Close()
}

func TestOffLoopbackACertificateIsMadeKeptAndPinned(t *testing.T) {
	folder := freshConfig(t)
	first := startServer(t, "--addr 0.0.0.0:0")
	token := first.token(t)
	require.Regexp(t, `^wss://.+:\d+#sha256=[0-9a-f]{64}$`, first.url)
	printed, err := url.Parse(first.url)
	require.NoError(t, err)
	require.False(t, net.ParseIP(printed.Hostname()).IsUnspecified())
	requireOwnerOnly(t, filepath.Join(folder, "certificate.pem"))

	address := "127.0.0.1:" + printed.Port()
	pin := "#" + printed.Fragment
	require.NoError(t, tryDial(t, "wss://"+address+pin, token))
	for target, want := range map[string]string{
		"wss://" + address + "#sha256=" + strings.Repeat("0", 64): "does not match the URL's pin",
		"wss://" + address + pin[:40]:                             "64 hexadecimal digits",
		"wss://" + address + "#":                                  "64 hexadecimal digits",
		"wss://" + address:                                        "#sha256=, use all of it",
		"ws://" + address + pin:                                   "only a wss:// URL",
		"ws://" + address:                                         "the server speaks TLS",
	} {
		require.ErrorContains(t, tryDial(t, target, token), want)
	}

	first.stop()
	require.Contains(t, startServer(t, "--addr 0.0.0.0:0").url, pin)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "certificate.pem"), nil, 0o600))
	_, err = try(t, "serve --addr 0.0.0.0:0")
	require.ErrorContains(t, err, "delete it to get a new certificate")
}

func TestNoTLSRequiresATokenEvenOnLoopback(t *testing.T) {
	freshConfig(t)
	s := startServer(t, "--addr 127.0.0.1:0 --no-tls")
	require.Regexp(t, `^ws://127.0.0.1:\d+$`, s.url)
	require.ErrorContains(t, tryDial(t, s.url, ""), "token is missing")
	require.NoError(t, tryDial(t, s.url, s.token(t)))
}

func TestWatchFindsEachServersKey(t *testing.T) {
	folder := freshConfig(t)
	servers := map[string]served{}
	for _, task := range []string{"Chain-v0", "Pendulum-v1"} {
		servers[task] = startServer(t, "--addr 127.0.0.1:0")
		conn, err := client.Dial(t.Context(), client.Config{URL: servers[task].url})
		require.NoError(t, err)
		defer conn.Close()
		_, err = conn.Make(task, nil, gym.Batch{})
		require.NoError(t, err)
	}
	keys, _ := filepath.Glob(filepath.Join(folder, "keys", "*"))
	require.Len(t, keys, 2)
	requireOwnerOnly(t, keys[0])

	t.Setenv("PEEKGYM_TOKEN", "another-server's")
	for task, s := range servers {
		require.Contains(t, run(t, "watch --list --url", s.url), task)
	}
	freshConfig(t) // As another user.
	for _, s := range servers {
		_, err := try(t, "watch --list --url", s.url)
		require.ErrorContains(t, err, "runs are private")
		run(t, "watch Chain-v0 --agent random --ticks 2 --url", s.url, "--png", filepath.Join(t.TempDir(), "own.png"))
		s.stop()
	}
	for _, key := range keys {
		require.NoFileExists(t, key)
	}
}

func TestWhoeverTakesADeadServersPortGetsNoKey(t *testing.T) {
	freshConfig(t)
	heard := make(chan http.Header, 1)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { heard <- r.Header }))
	defer other.Close()
	stale, err := ownerkey.Create(other.Listener.Addr())
	require.NoError(t, err)
	_, err = try(t, "watch --list --url ws://"+other.Listener.Addr().String())
	require.ErrorContains(t, err, "not a peekgym server")
	var sent strings.Builder
	require.NoError(t, (<-heard).Write(&sent))
	require.Contains(t, sent.String(), ownerkey.Header)
	require.NotContains(t, sent.String(), stale.Key)
}

func TestAServerThatCannotKeepAKeyStillSteps(t *testing.T) {
	require.NoError(t, os.WriteFile(freshConfig(t), nil, 0o600))
	s := startServer(t, "--addr 127.0.0.1:0")
	require.NoError(t, tryDial(t, s.url, ""))
	_, err := try(t, "watch --list --url", s.url)
	require.ErrorContains(t, err, "runs are private")
}
