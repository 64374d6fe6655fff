// Package poll waits briefly for a socket without sleeping. Waking a thread costs
// more than a small step does, but polling pays only while the other process has
// a core of its own, so a Poller gives up by itself when it stops paying.
package poll

import (
	"crypto/tls"
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	patience = 60 * time.Microsecond
	// After misses a Poller sits out twice as many waits each time, up to longestRest.
	longestRest = 1024
)

// polling counts the Pollers at work. One core always stays free for other goroutines.
var polling atomic.Int32

// Poller polls one socket. It serves one goroutine.
type Poller struct {
	raw        syscall.RawConn
	spin       func(fd uintptr)
	rest, owed int
	limit      int32
}

// New makes a Poller. One for a socket that cannot be polled does nothing.
func New(conn net.Conn) *Poller {
	p := &Poller{limit: int32(runtime.GOMAXPROCS(0) - 1)}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if socket, ok := conn.(syscall.Conn); ok {
		p.raw, _ = socket.SyscallConn()
	}
	p.spin = func(fd uintptr) {
		for start := time.Now(); !readable(fd); {
			if time.Since(start) > patience {
				p.rest = min(2*p.rest+1, longestRest)
				p.owed = p.rest
				return
			}
		}
		p.rest -= (p.rest + 7) / 8
	}
	return p
}

// Await returns when the socket has data, or when it is better to block on it.
func (p *Poller) Await() {
	if p.owed > 0 || p.raw == nil {
		p.owed--
		return
	}
	if polling.Add(1) <= p.limit {
		_ = p.raw.Control(p.spin) // A closed socket is the next read's to report.
	}
	polling.Add(-1)
}
