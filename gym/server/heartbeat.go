package server

import (
	"context"
	"time"

	"github.com/gorilla/websocket"
)

// DefaultHeartbeat is well within the minute after which proxies usually drop a silent connection.
const DefaultHeartbeat = 20 * time.Second

// beat sends pongs until ctx ends. Unlike a ping, a pong asks nothing of a client that is busy (RFC 6455, 5.5.3).
func (s *Server) beat(ctx context.Context, socket *websocket.Conn) {
	ticker := time.NewTicker(s.Heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// A dead socket is the next read's or reply's to report.
			_ = socket.WriteControl(websocket.PongMessage, nil, time.Now().Add(s.MaxStall))
		}
	}
}
