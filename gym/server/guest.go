package server

import (
	"errors"
	"iter"

	"github.com/peekgym/peekgym/gym/wire"
)

// guest runs the steps and resets of an environment whose world is in the client. When the engine calls that world,
// the work pauses and the call goes out as the reply. The client's next step request holds the answer.
type guest struct {
	// pause and resume are the two ends of a coroutine, which is made when first needed.
	pause  func(wire.Verb) bool
	resume func() (wire.Verb, bool)
	stop   func()

	work    func() error
	failure error
	// waiting is true while a call awaits its answer.
	waiting bool
}

// finished is what the coroutine gives in place of a call, once its work is done.
const finished wire.Verb = 0

var errAbandoned = errors.New("the client gave no answer")

// ask is called by the engine's world.
func (g *guest) ask(call wire.Verb) error {
	if !g.pause(call) {
		return errAbandoned
	}
	return nil
}

// begin starts some work, and returns its first call or finished. Any earlier work is given up.
func (g *guest) begin(work func() error) (wire.Verb, error) {
	if g.waiting {
		g.close()
	}
	if g.resume == nil {
		g.resume, g.stop = iter.Pull(g.serve)
	}
	g.work = work
	return g.proceed()
}

func (g *guest) serve(pause func(wire.Verb) bool) {
	g.pause = pause
	for {
		g.failure = g.work()
		if !pause(finished) {
			return
		}
	}
}

// proceed follows an answer.
func (g *guest) proceed() (wire.Verb, error) {
	call, _ := g.resume()
	g.waiting = call != finished
	if g.waiting {
		return call, nil
	}
	return finished, g.failure
}

func (g *guest) close() {
	if g.stop != nil {
		g.stop()
	}
	*g = guest{}
}
