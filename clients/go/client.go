// Package client gives a [gym.Env] that lives on a peekgym server.
package client

import (
	"bytes"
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
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/poll"
)

// Config says how to reach a server.
type Config struct {
	// URL is ws://host:port, wss://host:port or ws+unix:///path. No proxy is used.
	URL   string
	Token string
	// Timeout bounds each wait for the server; 0 means a minute.
	Timeout time.Duration
	// TLS, if set, replaces the system's trust for wss.
	TLS *tls.Config
}

// String leaves the token out.
func (c Config) String() string { return c.URL }

// GoString leaves the token out.
func (c Config) GoString() string { return fmt.Sprintf("client.Config{URL: %q}", c.URL) }

// Conn is a connection to a server. Goroutines may share it; their requests take turns.
type Conn struct {
	url     string
	timeout time.Duration
	socket  *websocket.Conn
	poller  *poll.Poller

	turn   sync.Mutex
	lastID uint32
	// renewal is when the socket's deadline must next be moved on.
	renewal time.Time
	// broken is set once a reply has been lost: a later one could be mistaken for it.
	broken error
}

// Dial connects to a server.
func Dial(ctx context.Context, config Config) (*Conn, error) {
	target, err := url.Parse(config.URL)
	if err != nil || target.User != nil || target.Scheme != "ws" && target.Scheme != "wss" && target.Scheme != "ws+unix" {
		return nil, errors.New("a server's URL looks like ws://host:port or wss://host:port, and holds no password")
	}
	timeout := cmp.Or(config.Timeout, time.Minute)
	dialer := websocket.Dialer{
		Subprotocols: []string{wire.Protocol}, HandshakeTimeout: timeout, TLSClientConfig: config.TLS,
		WriteBufferSize: 64 << 10,
	}
	if path := target.Path; target.Scheme == "ws+unix" {
		target = &url.URL{Scheme: "ws", Host: "localhost"}
		dialer.NetDialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}
	}
	header := http.Header{}
	if config.Token != "" {
		header.Set("Authorization", "Bearer "+config.Token)
	}
	socket, response, err := dialer.DialContext(ctx, target.String(), header)
	if response != nil {
		defer response.Body.Close()
		if failure := new(wire.Failure); err != nil && json.NewDecoder(response.Body).Decode(failure) == nil && failure.Error != nil {
			err = failure.Error
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", config.URL, err)
	}
	return &Conn{url: config.URL, timeout: timeout, socket: socket, poller: poll.New(socket.NetConn())}, nil
}

// Close ends the connection and its environments.
func (c *Conn) Close() error { return c.socket.Close() }

// Call sends a request as JSON, and reads the reply into result unless that is nil.
// A refusal is a [*gym.Error].
func (c *Conn) Call(request, result any) error {
	text, err := json.Marshal(request)
	if err != nil {
		return gym.AsError(err, wire.BadRequest)
	}
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.exchange(websocket.TextMessage, text, func(reply io.Reader) error {
		if result == nil {
			return nil
		}
		return json.NewDecoder(reply).Decode(result)
	})
}

// exchange sends a request, and gives its reply to read unless it is a refusal. The caller holds the turn.
func (c *Conn) exchange(form int, request []byte, read func(io.Reader) error) error {
	if c.broken != nil {
		return c.broken
	}
	refusal, err := c.roundTrip(form, request, read)
	if err != nil {
		c.broken = fmt.Errorf("lost the server at %s: %w", c.url, err)
		_ = c.socket.Close()
		return c.broken
	}
	if refusal != nil {
		return refusal
	}
	return nil
}

func (c *Conn) roundTrip(form int, request []byte, read func(io.Reader) error) (*gym.Error, error) {
	// Moving a deadline costs as much as a small step, so it is moved in strides.
	if now := time.Now(); now.After(c.renewal) {
		c.renewal = now.Add(c.timeout / 16)
		_ = c.socket.SetReadDeadline(c.renewal.Add(c.timeout))
		_ = c.socket.SetWriteDeadline(c.renewal.Add(c.timeout))
	}
	// If the write fails, the server's last words say more than its error does.
	unsent := c.socket.WriteMessage(form, request)
	c.poller.Await(nil)
	form, reply, err := c.socket.NextReader()
	if err != nil || unsent != nil {
		return nil, cmp.Or(err, unsent)
	}
	if form == websocket.BinaryMessage {
		return nil, read(reply)
	}
	text, err := io.ReadAll(reply)
	if err != nil {
		return nil, err
	}
	var failure wire.Failure
	if err := json.Unmarshal(text, &failure); err != nil || failure.Error != nil {
		return failure.Error, err
	}
	return nil, read(bytes.NewReader(text))
}
