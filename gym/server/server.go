// Package server serves a catalog's tasks over websockets, as package wire defines.
// Environments belong to their connection, and die with it.
package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// Config says what to serve, and to whom.
type Config struct {
	Catalog gym.Catalog
	// Jobs are further verbs, by name.
	Jobs map[string]Job
	// Token, if set, is what clients must show. Without one, only loopback is served.
	Token string
	// Private means that all clients are this user's own processes, and may share memory.
	Private bool
	// MaxMessage is the largest request in bytes; 0 means 64 MiB.
	MaxMessage int
	Log        *slog.Logger
}

// Server is a peekgym server.
type Server struct {
	Config
	upgrader    websocket.Upgrader
	directory   directory
	connections sync.WaitGroup
}

// New makes a server.
func New(config Config) *Server {
	config.MaxMessage = cmp.Or(config.MaxMessage, 64<<20)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Server{Config: config, directory: directory{envs: map[uint64]*hosted{}}, upgrader: websocket.Upgrader{
		Subprotocols: []string{wire.Protocol}, ReadBufferSize: 8 << 10, WriteBufferSize: 4 << 10,
		// admit has checked the origin already, and more strictly.
		CheckOrigin: func(*http.Request) bool { return true },
	}}
}

// Serve accepts clients until ctx ends. It then tells them why, and waits for their connections to close.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if s.Token == "" && !Local(listener.Addr()) {
		return errors.New("an address that other machines can reach needs a token")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	web := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.accept(ctx, w, r) }),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 10 * time.Second, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	s.connections.Go(func() {
		<-ctx.Done()
		_ = web.Close()
	})
	err := web.Serve(listener)
	stop()
	s.connections.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) accept(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	if status, refusal := s.admit(r); refusal != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(wire.Failure{Error: refusal})
		return
	}
	socket, err := s.upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered.
	}
	// Returning frees the buffers of the HTTP request.
	s.connections.Go(func() { newConnection(s, socket).serve(ctx) })
}
