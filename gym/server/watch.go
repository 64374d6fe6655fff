package server

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
)

// tapSize is the most moments that wait for a watcher.
const tapSize = 4096

// tap holds lane 0's moments for one watcher. It stops filling once it has a whole episode, or is
// full, so a watcher costs a trainer one filmed episode for each that it asks for, and a stalled one nothing.
type tap struct {
	env     *hosted
	hungry  atomic.Bool
	turn    sync.Mutex // Held only to append or to swap.
	moments []gym.Moment
	// whole is true if the episode being filmed was caught from its start, and begun if the watcher has part of it.
	whole, begun bool
	// footprint is what it holds of its watcher's memory.
	footprint int
}

func (t *tap) add(m gym.Moment) {
	t.turn.Lock()
	defer t.turn.Unlock()
	if m.Tick == 0 {
		if !t.whole && !t.begun {
			t.moments = t.moments[:0]
		}
		t.whole, t.begun = true, false
	}
	// A trainer that keeps its own time limit ends an episode only by starting another.
	restarted := m.Tick == 0 && len(t.moments) > 1
	if t.moments = append(t.moments, m); m.Ended && t.whole || restarted || len(t.moments) >= tapSize {
		t.whole = false
		t.hungry.Store(false)
	}
}

func (t *tap) take() []gym.Moment {
	t.turn.Lock()
	defer t.turn.Unlock()
	moments := t.moments
	t.moments, t.begun = nil, t.hungry.Swap(true) && (t.begun || len(moments) > 0)
	return moments
}

// audience is who watches an environment. Its list is replaced, never changed, so the trainer reads it without a lock.
type audience struct{ taps atomic.Pointer[[]*tap] }

func (a *audience) list() []*tap {
	if taps := a.taps.Load(); taps != nil {
		return *taps
	}
	return nil
}

// aim films the lanes that anybody wants.
func (h *hosted) aim() {
	lanes := 0
	if h.recorder != nil {
		lanes = h.lanes
	} else if slices.ContainsFunc(h.audience.list(), func(t *tap) bool { return t.hungry.Load() }) {
		lanes = 1
	}
	h.engine.Film(lanes, h.camera)
}

func (h *hosted) film(lane int, m gym.Moment) {
	if h.recorder != nil {
		h.recorder.Add(lane, m)
	}
	for _, t := range h.audience.list() {
		if lane == 0 && t.hungry.Load() {
			t.add(m)
		}
	}
}

// watch returns what has been filmed since the last call. A connection watches one environment at a time.
func (c *connection) watch(request wire.Watch) (any, error) {
	c.directory.turn.Lock()
	defer c.directory.turn.Unlock()
	var reply wire.Watched
	if c.tap != nil && c.tap.env.live == request.Live {
		if reply.Moments = c.tap.take(); reply.Moments != nil {
			return reply, nil
		}
	}
	env, ok := c.directory.envs[request.Live]
	if !c.mayWatch(env) {
		return nil, notTrusted()
	}
	if !ok {
		return nil, gym.Errorf(wire.UnknownEnv, "the server has no live environment %d", request.Live).In("live")
	}
	if c.tap == nil || c.tap.env != env {
		// One tap's moments may be on their way out while the next fill.
		size := 2 * footprint.Scaled(tapSize, 64, func(n int) any {
			moments := make([]gym.Moment, n)
			for i := range moments {
				moments[i] = blankMoment(env.task)
			}
			return moments
		})
		if err := c.borrow(size); err != nil {
			return nil, err
		}
		c.leaveAudience()
		c.tap = &tap{env: env, footprint: c.keep(size)}
		c.tap.take()
		env.audience.taps.Store(new(slices.Concat(env.audience.list(), []*tap{c.tap})))
		reply.Task, reply.Options = env.task.ID, env.task.Options()
		// A watcher that is refused its first reply must be sent it again.
		if err := c.borrowUpTo(textSize(reply)); err != nil {
			c.leaveAudience()
			return nil, err
		}
	}
	return reply, nil
}

func blankMoment(task *gym.Task) gym.Moment {
	variables := len(task.World.State)
	return gym.Moment{State: make([]float64, variables), Seen: make([]float64, variables), Control: make([]float32, task.World.Control.Width())}
}

// leaveAudience needs the directory's lock.
func (c *connection) leaveAudience() {
	if c.tap != nil {
		audience := &c.tap.env.audience
		audience.taps.Store(new(slices.DeleteFunc(slices.Clone(audience.list()), func(t *tap) bool { return t == c.tap })))
		c.release(c.tap.footprint)
		c.tap = nil
	}
}

func (c *connection) stopWatching() {
	c.directory.turn.Lock()
	defer c.directory.turn.Unlock()
	c.leaveAudience()
}
