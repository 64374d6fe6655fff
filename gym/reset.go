package gym

import (
	"crypto/rand"
	"math/big"
	"slices"

	"github.com/peekgym/peekgym/internal/rng"
	"github.com/peekgym/peekgym/internal/settings"
)

// StartChecker is for the Starter of a [StartOptions] whose options can contradict one another.
type StartChecker interface {
	Check() error
}

// Reset starts new episodes. If it fails, nothing has changed.
func (e *Engine) Reset(how Reset, dst *Result) error {
	if err := e.checkReset(how); err != nil {
		return err
	}
	starter, err := e.starter(how.Options)
	if err != nil {
		return AsError(err, BadReset)
	}
	first := how.Seed
	if first == nil && e.status[0] == unstarted {
		first = new(big.Int).SetBytes([]byte(rand.Text()))
	}
	w, next := e.workers[0], new(big.Int)
	for lane := range e.spec.Lanes {
		if how.Mask != nil && !how.Mask[lane] {
			continue
		}
		if how.Seeds != nil && how.Seeds[lane] != nil {
			e.starts[lane], e.episodes[lane] = rng.Seed(how.Seeds[lane])
		} else if first != nil {
			e.starts[lane], e.episodes[lane] = rng.Seed(next.Add(first, next.SetInt64(int64(lane))))
		}
		w.start(lane, starter)
	}
	e.observeAll(dst)
	return nil
}

// observeAll follows any change to the lanes but a step.
func (e *Engine) observeAll(dst *Result) {
	e.countWaiting()
	for block := range e.waiting {
		e.workers[0].open(block)
		e.workers[0].observe(dst.Observation)
	}
	dst.Ended, dst.Skipped = 0, 0
}

func (e *Engine) checkReset(how Reset) error {
	negative := func(seed *big.Int) bool { return seed != nil && seed.Sign() < 0 }
	switch n := e.spec.Lanes; {
	case how.Seed != nil && how.Seeds != nil:
		return Errorf(BadReset, "give one seed or a seed for each lane, not both").In("seed")
	case how.Seeds != nil && len(how.Seeds) != n:
		return Errorf(BadReset, "got %d seeds for %d lanes", len(how.Seeds), n).In("seed")
	case negative(how.Seed) || slices.ContainsFunc(how.Seeds, negative):
		return Errorf(BadReset, "a seed must not be negative").In("seed")
	case how.Mask != nil && len(how.Mask) != n:
		return Errorf(BadReset, "the reset mask has %d entries for %d lanes", len(how.Mask), n).In("mask")
	case e.status[0] == unstarted && slices.Contains(how.Mask, false):
		return Errorf(NeedsReset, "the first reset must take every lane, but its mask leaves some out").In("mask")
	}
	return nil
}

func (e *Engine) starter(options Options) (Starter, error) {
	tunable, ok := e.task.Dynamics.(StartOptions)
	if !ok || len(options) == 0 {
		return e.task.Dynamics, settings.Decode("reset option", options)
	}
	starter := tunable.Starter()
	if err := settings.Decode("reset option", options, starter); err != nil {
		return nil, err
	}
	if checker, ok := starter.(StartChecker); ok {
		return starter, checker.Check()
	}
	return starter, nil
}

// start begins an episode in a lane. Its first observation is exact and free.
func (w *worker) start(lane int, starter Starter) {
	starter.Start(w.firstState, &w.starts[lane])
	for v, x := range w.firstState {
		w.state[v][lane], w.seen[v][lane] = x, x
	}
	w.worldNoise[lane], w.sensorNoise[lane] = w.episodes[lane].Split(), w.episodes[lane].Split()
	w.status[lane], w.ticks[lane], w.decisions[lane], w.age[lane] = running, 0, 0, 0
	if w.ledger != nil {
		w.ledger.restart(lane)
	}
	if lane < w.filmed {
		w.filmAsItIs(lane)
	}
}
