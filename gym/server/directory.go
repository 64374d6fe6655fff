package server

import (
	"cmp"
	"slices"
	"sync"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// directory lists a server's live environments. Its lock also orders changes to their subscribers.
type directory struct {
	mutex  sync.Mutex
	envs   map[uint64]*hosted
	lastID uint64
	// pastSteps are those of environments that have closed.
	pastSteps uint64
}

func (d *directory) add(env *hosted) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.lastID++
	env.live = d.lastID
	d.envs[env.live] = env
}

func (d *directory) remove(env *hosted) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	delete(d.envs, env.live)
	d.pastSteps += env.steps.Load()
}

type census struct {
	envs, lanes int64
	steps       uint64
}

func (d *directory) census() census {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	c := census{envs: int64(len(d.envs)), steps: d.pastSteps}
	for _, env := range d.envs {
		c.lanes += int64(env.lanes)
		c.steps += env.steps.Load()
	}
	return c
}

func (c *connection) live(wire.Envelope) (any, error) {
	if !c.trusted {
		return nil, notTrusted()
	}
	c.directory.mutex.Lock()
	defer c.directory.mutex.Unlock()
	all := []wire.Live{}
	for id, env := range c.directory.envs {
		all = append(all, wire.Live{Live: id, Task: env.task.ID, Sensing: env.task.Rules.Sensing, Lanes: env.lanes, Steps: env.steps.Load()})
	}
	slices.SortFunc(all, func(a, b wire.Live) int { return cmp.Compare(a.Live, b.Live) })
	return wire.Lives{Envs: all}, nil
}

// mayWatch takes nil for an environment that does not exist, so that a stranger cannot tell which do.
func (c *connection) mayWatch(env *hosted) bool {
	if c.trusted {
		return true
	}
	for _, own := range c.envs {
		if own == env {
			return true
		}
	}
	return false
}

func notTrusted() *gym.Error {
	return gym.Errorf(wire.Unauthorized,
		"other connections' runs are private: watch as the user who started the server, or set PEEKGYM_TOKEN to its key")
}
