package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/ownerkey"
	"github.com/peekgym/peekgym/internal/pinned"
	"github.com/peekgym/peekgym/internal/poll"
)

// Config says how to reach a server.
type Config struct {
	// URL is ws://host:port, wss://host:port or ws+unix:///path. No proxy is used.
	// A wss URL that ends in #sha256=HASH trusts only the certificate with that hash.
	URL   string
	Token string
	// Owner uses this user's key for a server on this machine that has no token, to list and watch its runs.
	Owner bool
	// Timeout bounds each wait for the server; 0 means a minute.
	Timeout time.Duration
	// TLS, if set, replaces the system's trust for a wss URL with no pin.
	TLS *tls.Config
}

// String leaves the token out.
func (c Config) String() string { return c.URL }

// GoString leaves the token out.
func (c Config) GoString() string { return fmt.Sprintf("client.Config{URL: %q}", c.URL) }

// Dial connects to a server.
func Dial(ctx context.Context, config Config) (*Conn, error) {
	target, err := url.Parse(config.URL)
	if err != nil || target.User != nil || target.Scheme != "ws" && target.Scheme != "wss" && target.Scheme != "ws+unix" {
		return nil, errors.New("a server's URL looks like ws://host:port or wss://host:port, and holds no password")
	}
	config.Token = strings.TrimSpace(config.Token)
	config.Timeout = cmp.Or(config.Timeout, time.Minute)
	socket, err := config.connect(ctx, target)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", config.URL, err)
	}
	c := &Conn{config: config, socket: socket, poller: poll.New(socket.NetConn())}
	c.turn.Lock()
	defer c.turn.Unlock()
	c.idle = time.AfterFunc(idleTime, c.readAhead)
	return c, nil
}

func (c Config) connect(ctx context.Context, target *url.URL) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	conn, err := c.open(ctx, target)
	if err != nil {
		return nil, err
	}
	socket, err := c.handshake(ctx, target, conn)
	if err != nil {
		_ = conn.Close()
	}
	return socket, err
}

// open returns a connection on which nothing has been sent yet, to a server whose certificate has been checked.
func (c Config) open(ctx context.Context, target *url.URL) (net.Conn, error) {
	trust := c.TLS
	if _, fragment, found := strings.Cut(c.URL, "#"); found {
		if target.Scheme != "wss" {
			return nil, errors.New("only a wss:// URL can have a pin")
		}
		var err error
		trust, err = pinned.Config(fragment)
		if err != nil {
			return nil, err
		}
	}
	switch target.Scheme {
	case "ws+unix":
		return new(net.Dialer).DialContext(ctx, "unix", target.Path)
	case "ws":
		return new(net.Dialer).DialContext(ctx, "tcp", hostPort(target, "80"))
	}
	dialer := tls.Dialer{Config: trust}
	conn, err := dialer.DialContext(ctx, "tcp", hostPort(target, "443"))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("%w; if the server printed a URL with #sha256=, use all of it", err)
	}
	return conn, err
}

func hostPort(target *url.URL, usualPort string) string {
	return net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), usualPort))
}

func (c Config) handshake(ctx context.Context, target *url.URL, conn net.Conn) (*websocket.Conn, error) {
	opened := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	dialer := websocket.Dialer{
		Subprotocols: []string{wire.Protocol}, WriteBufferSize: 64 << 10,
		NetDialContext: opened, NetDialTLSContext: opened,
	}
	if target.Scheme == "ws+unix" {
		target = &url.URL{Scheme: "ws", Host: "localhost"}
	}
	header := http.Header{}
	if c.Token != "" {
		header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Owner {
		if proof := ownerkey.Prove(conn); proof != "" {
			header.Set(ownerkey.Header, proof)
		}
	}
	socket, response, err := dialer.DialContext(ctx, target.String(), header)
	if response != nil {
		defer response.Body.Close()
	}
	if err == nil {
		return socket, nil
	}
	if response != nil {
		return nil, c.refusal(response)
	}
	if _, network := errors.AsType[*net.OpError](err); network {
		return nil, err
	}
	// The parser's error quotes the answer, which may echo the token.
	return nil, errors.New("it is not a peekgym server: its answer is not HTTP")
}

// refusal repeats only what a peekgym server would say, since a gateway may echo the token in any form.
func (c Config) refusal(response *http.Response) error {
	var failure wire.Failure
	body, _ := io.ReadAll(response.Body)
	if json.Unmarshal(body, &failure) == nil && failure.Error != nil && !c.echoedIn(failure.Error.Message) {
		switch code := failure.Error.Code; code {
		case wire.Forbidden, wire.WrongProtocol, wire.TooManyConnections:
			return gym.Errorf(code, "%s", failure.Error.Message)
		case wire.Unauthorized:
			if c.Token == "" {
				return gym.Errorf(code, "%s", failure.Error.Message)
			}
		}
	}
	if response.StatusCode == http.StatusUnauthorized {
		return gym.Errorf(wire.Unauthorized, "the token is missing or wrong; set PEEKGYM_TOKEN to the server's")
	}
	if response.StatusCode == http.StatusBadRequest && strings.Contains(string(body), "HTTPS server") {
		return errors.New("the server speaks TLS; use the wss:// URL that it printed")
	}
	return fmt.Errorf("it is not a peekgym server, or a gateway refused: HTTP status %d", response.StatusCode)
}

func (c Config) echoedIn(text string) bool {
	return c.Token != "" && strings.Contains(text, c.Token)
}
