package cli

import (
	"errors"
	"time"

	"github.com/peekgym/peekgym/agents"
	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

// queue is moments that wait to be shown.
type queue []gym.Moment

func (q *queue) pop() (m gym.Moment, ok bool) {
	if ok = len(*q) > 0; ok {
		m, *q = (*q)[0], (*q)[1:]
	}
	return m, ok
}

// playFeed plays a policy's episodes, with one seed after another.
type playFeed struct {
	queue
	player *player
	env    gym.Env
	out    *gym.Result
	seed   uint64
	// act is nil between episodes.
	act agents.Actor
	// fetch brings a server's moments into the queue.
	fetch func() error
}

func newPlayFeed(p *player, seed uint64) (*playFeed, error) {
	env, err := p.Open(gym.Batch{Autoreset: gym.Disabled})
	if err != nil {
		return nil, err
	}
	f := &playFeed{player: p, env: env, out: gym.NewResult(env.Spec()), seed: seed, fetch: func() error { return nil }}
	switch env := env.(type) {
	case *gym.Engine:
		env.Film(1, func(_ int, m gym.Moment) { f.queue = append(f.queue, m) })
	case remote:
		f.fetch = func() error {
			watched, err := env.conn.Watch(env.Live())
			f.queue = watched.Moments
			return err
		}
	}
	return f, f.fetch()
}

func (f *playFeed) Skip() { f.queue, f.act = nil, nil }

func (f *playFeed) Next() (gym.Moment, bool, error) {
	if len(f.queue) == 0 {
		if err := errors.Join(f.decide(), f.fetch()); err != nil {
			return gym.Moment{}, false, err
		}
	}
	m, ok := f.pop()
	return m, ok, nil
}

func (f *playFeed) decide() error {
	if f.act == nil {
		f.act = f.player.policy(agents.Streams(f.seed, 1))
		f.seed++
		return f.env.Reset(gym.Seeded(f.seed-1), f.out)
	}
	action := make([]float32, f.player.Task.Sight.Action.Width())
	f.act(action, f.out.Observation)
	err := f.env.Step(f.player.Task.Flatten(action), f.out)
	if f.out.Done(0) {
		f.act = nil
	}
	return err
}

// liveFeed follows somebody else's environment. It asks for more only when it has shown all that it has.
type liveFeed struct {
	queue
	conn     *client.Conn
	live     uint64
	asked    time.Time
	skipping bool
}

var errClosed = errors.New("the environment that was being watched has closed")

func (f *liveFeed) Skip() { f.skipping = true }

func (f *liveFeed) Next() (gym.Moment, bool, error) {
	// The pause lets a fast trainer finish a whole episode.
	if len(f.queue) == 0 && time.Since(f.asked) > 100*time.Millisecond {
		watched, err := f.conn.Watch(f.live)
		if err != nil && gym.AsError(err, "").Code == wire.UnknownEnv {
			err = errClosed
		}
		if f.queue, f.asked = watched.Moments, time.Now(); err != nil {
			return gym.Moment{}, false, err
		}
	}
	for f.skipping && len(f.queue) > 0 {
		if f.skipping = f.queue[0].Tick > 0; f.skipping {
			f.pop()
		}
	}
	m, ok := f.pop()
	return m, ok, nil
}
