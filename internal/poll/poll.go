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
	// Brief is the patience for a client that only chooses actions.
	Brief = 60 * time.Microsecond
	// Patient also covers the ticks of a simulator there: a core that has been idle for so long takes 100 µs to wake.
	Patient = 5 * time.Millisecond
	// A poll that was held up for longer than crowded has had to share its core.
	crowded = 200 * time.Microsecond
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
	// missed means that the latest polls have failed, perhaps because the sender was waiting for this core.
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
func (p *Poller) Await(patience time.Duration, other func() bool) bool {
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
	start := time.Now()
	for before := time.Duration(0); ; {
		found := other != nil && spin(other)
		done := found || p.raw.Control(p.check) != nil || p.ready
		// Data that turns up late is a miss too: this thread was probably in its sender's way.
		lost := time.Since(start)
		if lost > patience || lost-before > crowded {
			p.rest = min(2*p.rest+max(int(lost/patience), 1), longestRest)
			p.owed = p.rest
			p.missed = p.rest > 1
			return found
		}
		if done {
			p.rest = p.rest * 15 / 16
			return found
		}
		if lost > Brief {
			giveWay()
		}
		before = lost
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
