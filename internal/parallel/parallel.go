// Package parallel shares numbered jobs among goroutines.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var cores = runtime.GOMAXPROCS(0)

// Cores is how many threads can run at once. A server raises GOMAXPROCS above it.
func Cores() int { return min(cores, runtime.GOMAXPROCS(0)) }

// Team runs one function over jobs, again and again, without allocating.
// The caller's goroutine is worker 0, so a late helper delays nobody.
type Team struct {
	work    func(worker, job int)
	helpers []func()
	jobs    int64
	next    atomic.Int64
	running sync.WaitGroup
	failure atomic.Pointer[any]
}

// NewTeam makes a team of the given number of workers.
func NewTeam(workers int, work func(worker, job int)) *Team {
	t := &Team{work: work}
	for worker := 1; worker < workers; worker++ {
		t.helpers = append(t.helpers, func() {
			defer t.running.Done()
			t.drain(worker)
		})
	}
	return t
}

// Run does jobs 0 to jobs-1 and waits for them. A job's panic is raised again here.
func (t *Team) Run(jobs int) {
	if len(t.helpers) == 0 {
		for job := range jobs {
			t.work(0, job)
		}
		return
	}
	t.jobs = int64(jobs)
	t.next.Store(0)
	t.running.Add(len(t.helpers))
	for _, helper := range t.helpers {
		go helper()
	}
	// The runtime holds its newest goroutine back from idle threads for some
	// tens of microseconds. This one takes that place, and frees the last helper.
	go func() {}()
	t.drain(0)
	t.running.Wait()
	if failure := t.failure.Swap(nil); failure != nil {
		panic(*failure)
	}
}

func (t *Team) drain(worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			t.failure.Store(new(cause))
		}
	}()
	for job := t.next.Add(1) - 1; job < t.jobs; job = t.next.Add(1) - 1 {
		t.work(worker, int(job))
	}
}
