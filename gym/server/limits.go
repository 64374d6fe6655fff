package server

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
)

// Limits keep one client from hurting another. A zero takes its value from [DefaultLimits].
type Limits struct {
	// The bytes of one request, of all that a connection holds, and of all that the server holds.
	MaxMessage, MaxConnectionMemory, MaxMemory int
	MaxConnections                             int
	// MaxSolve bounds a job, and MaxStall a message that a client has stopped sending or reading.
	MaxSolve, MaxStall time.Duration
}

// DefaultLimits keep a server within 2 GB.
func DefaultLimits() Limits {
	return Limits{
		MaxMessage: 64 << 20, MaxConnectionMemory: 640 << 20, MaxMemory: 1 << 30,
		MaxConnections: 4096, MaxSolve: 5 * time.Minute, MaxStall: time.Minute,
	}
}

func (l Limits) or(d Limits) Limits {
	return Limits{
		MaxMessage:          cmp.Or(l.MaxMessage, d.MaxMessage),
		MaxConnectionMemory: cmp.Or(l.MaxConnectionMemory, d.MaxConnectionMemory),
		MaxMemory:           cmp.Or(l.MaxMemory, d.MaxMemory),
		MaxConnections:      cmp.Or(l.MaxConnections, d.MaxConnections),
		MaxSolve:            cmp.Or(l.MaxSolve, d.MaxSolve),
		MaxStall:            cmp.Or(l.MaxStall, d.MaxStall),
	}
}

const (
	// allowance is what a connection may hold however full the server is, so that small clients are always served.
	allowance = 64 << 10
	// maxStepTicks bounds lanes times max_interval, so that no step outlasts its client by much.
	maxStepTicks = 1 << 26
	// maxJobs run at once; others wait.
	maxJobs = 2
)

// account is a connection's memory. Package footprint gives its figures, before the memory is taken.
type account struct {
	limits *Limits
	total  *atomic.Int64
	// held includes borrowed, which is returned once the reply has been sent.
	held, borrowed int
}

func mebibytes(size int) int { return (size + 1<<20 - 1) >> 20 }

// borrow takes memory for the request in progress.
func (a *account) borrow(size int) error {
	if a.held+size > a.limits.MaxConnectionMemory {
		return gym.Errorf(wire.ConnectionMemory, "this would take about %d MiB, and a connection may hold %d MiB, of which it has %d",
			mebibytes(size), mebibytes(a.limits.MaxConnectionMemory), mebibytes(a.held))
	}
	if total := a.change(size); total > int64(a.limits.MaxMemory) && a.held > allowance {
		a.change(-size)
		return gym.Errorf(wire.ServerMemory, "this would take about %d MiB, and the server's %d MiB are in use; try again later",
			mebibytes(size), mebibytes(a.limits.MaxMemory))
	}
	a.borrowed += size
	return nil
}

// keep holds on to some of what was borrowed, until it is given to release. It returns how much.
func (a *account) keep(size int) int {
	size = min(size, a.borrowed)
	a.borrowed -= size
	return size
}

func (a *account) release(size int) { a.change(-size) }

// giveBack returns some of what was borrowed.
func (a *account) giveBack(size int) {
	if size > 0 {
		a.release(a.keep(size))
	}
}

// borrowUpTo makes what the request has borrowed at least so much.
func (a *account) borrowUpTo(size int) error {
	if size <= a.borrowed {
		return nil
	}
	return a.borrow(size - a.borrowed)
}

// textSize returns what a reply takes while it is written as JSON: its buffer doubles as it grows, and is then copied.
func textSize(reply any) int { return 4 * footprint.JSON(reply) }

// change returns the server's new total, which leaves out the allowances.
func (a *account) change(size int) int64 {
	before := max(a.held, allowance)
	a.held += size
	return a.total.Add(int64(max(a.held, allowance) - before))
}
