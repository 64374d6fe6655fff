package server

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
)

// maxQueued is the most moments that wait for a watcher.
const maxQueued = 4096

// subscriber holds lane 0's moments for one watcher. It stops filling once it has a whole episode, or is
// full, so a watcher costs a trainer one filmed episode for each that it asks for, and a stalled one nothing.
type subscriber struct {
	env *hosted
	// waiting is true while it wants more moments.
	waiting atomic.Bool
	mutex   sync.Mutex // Held only to append or to swap.
	moments []gym.Moment
	// whole is true if the episode being filmed was caught from its start, and begun if the watcher has part of it.
	whole, begun bool
	// paused is true if it has stopped filling since its last moment.
	paused bool
	// footprint is what it holds of its watcher's memory.
	footprint int
}

func (s *subscriber) add(m gym.Moment) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if m.Tick == 0 {
		if !s.whole && !s.begun {
			s.moments = s.moments[:0]
		}
		s.whole = true
		s.begun = false
	}
	// A trainer that keeps its own time limit ends an episode only by starting another.
	restarted := m.Tick == 0 && len(s.moments) > 1
	m.Resumed = s.paused && m.Tick > 0
	s.paused = false
	s.moments = append(s.moments, m)
	if m.Ended && s.whole || restarted || len(s.moments) >= maxQueued {
		s.whole = false
		s.paused = true
		s.waiting.Store(false)
	}
}

func (s *subscriber) take() []gym.Moment {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	moments := s.moments
	s.moments = nil
	wasWaiting := s.waiting.Swap(true)
	s.begun = wasWaiting && (s.begun || len(moments) > 0)
	return moments
}

// subscribers are those who watch an environment. The list is replaced, never changed, so the trainer reads it without a lock.
type subscribers struct{ current atomic.Pointer[[]*subscriber] }

func (all *subscribers) list() []*subscriber {
	if list := all.current.Load(); list != nil {
		return *list
	}
	return nil
}

func (all *subscribers) add(s *subscriber) {
	longer := append(slices.Clone(all.list()), s)
	all.current.Store(&longer)
}

func (all *subscribers) remove(s *subscriber) {
	shorter := slices.DeleteFunc(slices.Clone(all.list()), func(other *subscriber) bool { return other == s })
	all.current.Store(&shorter)
}

// chooseFilmedLanes has the engine report only the lanes that somebody wants.
func (h *hosted) chooseFilmedLanes() {
	lanes := 0
	if h.recorder != nil || h.trace != nil {
		lanes = h.lanes
	} else if slices.ContainsFunc(h.subscribers.list(), func(s *subscriber) bool { return s.waiting.Load() }) {
		lanes = 1
	}
	h.engine.Film(lanes, h.onMoment)
}

func (h *hosted) film(lane int, m gym.Moment) {
	if h.recorder != nil {
		h.recorder.Add(lane, m)
	}
	if h.trace != nil {
		h.trace.Add(lane, m)
	}
	for _, s := range h.subscribers.list() {
		if lane == 0 && s.waiting.Load() {
			s.add(m)
		}
	}
}

// watch returns what has been filmed since the last call. A connection watches one environment at a time.
func (c *connection) watch(request wire.Watch) (any, error) {
	c.directory.mutex.Lock()
	defer c.directory.mutex.Unlock()
	var reply wire.Watched
	if c.subscriber != nil && c.subscriber.env.live == request.Live {
		reply.Moments = c.subscriber.take()
		if reply.Moments != nil {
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
	if c.subscriber == nil || c.subscriber.env != env {
		// One subscriber's moments may be on their way out while the next fill.
		size := 2 * footprint.Scaled(maxQueued, 64, func(n int) any {
			moments := make([]gym.Moment, n)
			for i := range moments {
				moments[i] = env.task.BlankMoment()
			}
			return moments
		})
		if err := c.borrow(size); err != nil {
			return nil, err
		}
		c.unsubscribe()
		c.subscriber = &subscriber{env: env, footprint: c.keep(size)}
		c.subscriber.take()
		env.subscribers.add(c.subscriber)
		reply.Task = env.task.ID
		reply.Options = env.task.Options()
		// A watcher that is refused its first reply must be sent it again.
		if err := c.borrowUpTo(textSize(reply)); err != nil {
			c.unsubscribe()
			return nil, err
		}
	}
	return reply, nil
}

// unsubscribe needs the directory's lock.
func (c *connection) unsubscribe() {
	if c.subscriber != nil {
		c.subscriber.env.subscribers.remove(c.subscriber)
		c.release(c.subscriber.footprint)
		c.subscriber = nil
	}
}

func (c *connection) stopWatching() {
	c.directory.mutex.Lock()
	defer c.directory.mutex.Unlock()
	c.unsubscribe()
}
