// Package poll waits briefly for a socket without sleeping. Waking a thread costs
// more than a small step does, but polling pays only while the other process has
// a core of its own, so a Poller gives up by itself when it stops paying.
package poll

import (
	"crypto/tls"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/peekgym/peekgym/internal/parallel"
)

const (
	usualPatience = 60 * time.Microsecond
	// After a long streak of hits, a pause is likely to be a reset or a collection, and sleeping would cost more.
	earnedPatience, longStreak = 300 * time.Microsecond, 64
	// After misses a Poller sits out twice as many waits each time, and more if it lost its core, up to longestRest.
	longestRest = 4096
)

// polling counts the Pollers at work. One core always stays free for other goroutines.
var polling atomic.Int32

// Poller polls one socket. It serves one goroutine.
type Poller struct {
	raw        syscall.RawConn
	check      func(fd uintptr)
	ready      bool
	rest, owed int
	streak     int
	// missed means that the latest polls found nothing, perhaps because the sender was waiting for this core.
	missed bool
	limit  int32
}

// New makes a Poller. One for a socket that cannot be polled does nothing.
func New(conn net.Conn) *Poller {
	p := &Poller{limit: int32(parallel.Cores() - 1)}
	if os.Getenv("PEEKGYM_POLL") == "0" {
		p.limit = 0
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if socket, ok := conn.(syscall.Conn); ok {
		p.raw, _ = socket.SyscallConn()
	}
	p.check = func(fd uintptr) { p.ready = readable(fd) }
	return p
}

// Await returns when the socket has data, when it is better to block on it, or when other,
// which may be nil, is true. It reports whether other was the reason.
func (p *Poller) Await(other func() bool) bool {
	if p.owed > 0 || p.raw == nil {
		p.owed--
		return false
	}
	defer polling.Add(-1)
	if polling.Add(1) > p.limit {
		return false
	}
	if p.missed {
		p.missed = false
		moveAside()
	}
	patience := usualPatience
	if p.streak >= longStreak {
		patience = earnedPatience
	}
	for start := time.Now(); ; {
		found := other != nil && spin(other)
		done := found || p.raw.Control(p.check) != nil || p.ready
		// Data that turns up late is a miss too: this thread was probably in its sender's way.
		if lost := time.Since(start); lost > patience {
			p.rest = min(2*p.rest+int(lost/patience), longestRest)
			p.owed = p.rest
			p.streak = 0
			p.missed = !done && p.rest > 1
			return found
		}
		if done {
			p.rest = p.rest * 15 / 16
			p.streak++
			return found
		}
	}
}

// spin tries for a few microseconds: long beside one look at the socket.
func spin(ready func() bool) bool {
	for range 2048 {
		if ready() {
			return true
		}
	}
	return false
}
