// Package server serves a catalog's tasks over websockets, as package wire defines.
// Environments belong to their connection, and die with it.
package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// Config says what to serve, and to whom.
type Config struct {
	Catalog gym.Catalog
	// Jobs and Conversations are further verbs, by name.
	Jobs          map[string]Job
	Conversations map[string]Conversation
	// NewRecorder serves environments that are made to be rendered. Without it, rendering is refused.
	NewRecorder func(task *gym.Task, lanes int) Recorder
	// Token, if set, is what clients must show. Without one, only loopback is served.
	Token string
	// Key, on a server with no token, is what a client must show to list and watch other connections' runs.
	Key string
	// Heartbeat is the time between the pongs that keep a proxy from dropping an idle client; 0 means [DefaultHeartbeat].
	Heartbeat time.Duration
	// Private means that all clients are this user's own processes, and may share memory.
	Private bool
	Limits
	Log *slog.Logger
}

// Server is a peekgym server.
type Server struct {
	Config
	upgrader       websocket.Upgrader
	directory      directory
	metrics        metrics
	jobs           chan struct{}
	open, reserved atomic.Int64
	connections    sync.WaitGroup
	accepting      sync.RWMutex
	// tidy returns freed memory to the system, soon after the last client has left.
	tidy *time.Timer
}

// New makes a server.
func New(config Config) *Server {
	config.Limits = config.or(DefaultLimits())
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Heartbeat = cmp.Or(config.Heartbeat, DefaultHeartbeat)
	s := &Server{
		Config: config, directory: directory{envs: map[uint64]*hosted{}}, jobs: make(chan struct{}, maxJobs),
		tidy: time.AfterFunc(time.Hour, func() {
			runtime.GC() // Pooled buffers outlive one collection.
			debug.FreeOSMemory()
		}),
		upgrader: websocket.Upgrader{
			Subprotocols: []string{wire.Protocol}, ReadBufferSize: 8 << 10, WriteBufferSize: 4 << 10, HandshakeTimeout: handshakeTime,
			// admit has checked the origin already, and more strictly.
			CheckOrigin: func(*http.Request) bool { return true },
		},
	}
	s.metrics = newMetrics(s)
	return s
}

const handshakeTime = 10 * time.Second

// Serve accepts clients until ctx ends. It then tells them why, and waits for their connections to close.
// A dead peer is found by the listener's TCP keepalive, which Go sets by default; a silent one is never dropped.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if s.Token == "" && !Local(listener.Addr()) {
		return errors.New("an address that other machines can reach needs a token")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer s.tidy.Stop()
	web := &http.Server{
		Handler:     http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.route(ctx, w, r) }),
		ReadTimeout: handshakeTime, WriteTimeout: handshakeTime, IdleTimeout: handshakeTime, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	s.connections.Go(func() {
		<-ctx.Done()
		s.Log.Info("stopping", "connections", s.open.Load())
		_ = web.Close()
	})
	s.Log.Info("serving", "address", listener.Addr().String(), "version", gym.Version, "protocol", wire.Protocol)
	err := web.Serve(listener)
	stop()
	// Closing does not wait for handlers, and one may be about to start a connection.
	s.accepting.Lock()
	s.connections.Wait()
	s.accepting.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) route(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		_, _ = io.WriteString(w, "ok\n")
		return
	}
	trusted := s.trusts(r)
	status, refusal := s.admit(r, trusted)
	switch {
	case refusal != nil:
		s.refuse(w, r, status, refusal)
	case r.URL.Path != "/metrics":
		s.accept(ctx, w, r, trusted)
	case trusted:
		s.metrics.all.ServeHTTP(w, r)
	default:
		s.metrics.public.ServeHTTP(w, r)
	}
}

// refuse logs no header and no URL, since either may hold a token.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, status int, refusal *gym.Error) {
	s.metrics.refusals.WithLabelValues(string(refusal.Code)).Inc()
	s.Log.Warn("refused", "client", r.RemoteAddr, "code", refusal.Code)
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="peekgym"`)
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(wire.Failure{Error: refusal})
}

func (s *Server) accept(ctx context.Context, w http.ResponseWriter, r *http.Request, trusted bool) {
	if s.open.Add(1) > int64(s.MaxConnections) {
		s.leave()
		s.refuse(w, r, http.StatusServiceUnavailable, gym.Errorf(wire.TooManyConnections, "the server already has its limit of %d connections", s.MaxConnections))
		return
	}
	socket, err := s.upgrader.Upgrade(w, r, nil)
	if err != nil {
		s.leave()
		return // Upgrade has answered.
	}
	s.accepting.RLock()
	defer s.accepting.RUnlock()
	// Returning frees the buffers of the HTTP request.
	s.connections.Go(func() {
		defer s.leave()
		s.attend(ctx, socket, trusted)
	})
}

// attend serves a client until it leaves.
func (s *Server) attend(ctx context.Context, socket *websocket.Conn, trusted bool) {
	client := socket.RemoteAddr().String()
	s.Log.Info("connected", "client", client)
	if !s.Private {
		connected, disconnect := context.WithCancel(ctx)
		defer disconnect()
		s.connections.Go(func() { s.beat(connected, socket) })
	}
	c := newConnection(s, socket)
	c.trusted = trusted
	cause := c.serve(ctx)
	if websocket.IsCloseError(cause, websocket.CloseNormalClosure) {
		cause = errors.New("normal")
	}
	s.Log.Info("disconnected", "client", client, "cause", cause)
}

func (s *Server) leave() {
	if s.open.Add(-1) == 0 {
		s.tidy.Reset(time.Second)
	}
}
