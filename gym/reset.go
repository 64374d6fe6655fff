package gym

import (
	"crypto/rand"
	"math/big"
	"slices"

	"github.com/peekgym/peekgym/internal/rng"
)

// Reset starts new episodes. If it is refused, nothing has changed.
func (e *Engine) Reset(how Reset, dst *Result) error {
	if err := e.checkReset(how); err != nil {
		return err
	}
	if err := e.world.CheckOptions(how.Options); err != nil {
		return AsError(err, BadReset)
	}
	chosen := e.chosenBy(how.Mask)
	given := how.seeder()
	e.seed(chosen, given)

	w := e.workers[0]
	w.starting.Seed, w.starting.Options = given, how.Options
	err := w.start(chosen)
	w.starting.Seed, w.starting.Options = nil, nil
	if err != nil {
		e.abandon()
		return err
	}
	e.observeAll(dst)
	return nil
}

func (e *Engine) chosenBy(mask []bool) (lanes []int32) {
	if mask == nil {
		return e.numbers
	}
	for lane, chosen := range mask {
		if chosen {
			lanes = append(lanes, int32(lane))
		}
	}
	return lanes
}

// seeder returns each lane's seed, or nil. The next call may overwrite it.
func (how Reset) seeder() func(lane int) *big.Int {
	sum := new(big.Int)
	return func(lane int) *big.Int {
		switch {
		case how.Seeds != nil:
			return how.Seeds[lane]
		case how.Seed != nil:
			return sum.Add(how.Seed, sum.SetInt64(int64(lane)))
		}
		return nil
	}
}

// seed takes fresh entropy for lanes that have never had a seed.
func (e *Engine) seed(lanes []int32, given func(lane int) *big.Int) {
	var fresh Reset
	if e.status[0] == unstarted {
		fresh.Seed = new(big.Int).SetBytes([]byte(rand.Text()))
	}
	drawn := fresh.seeder()
	for _, lane := range lanes {
		seed := given(int(lane))
		if seed == nil {
			seed = drawn(int(lane))
		}
		if seed != nil {
			e.starts[lane], e.episodes[lane] = rng.Seed(seed)
		}
	}
}

// observeAll follows any change to the lanes but a step.
func (e *Engine) observeAll(dst *Result) {
	e.countWaiting()
	for block := range e.waiting {
		e.workers[0].open(block)
		e.workers[0].observe(dst)
	}
	dst.Ended, dst.Restarted = 0, 0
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

// start begins an episode in each of some lanes.
func (w *worker) start(lanes []int32) error {
	s := &w.starting
	s.Lanes = lanes
	s.Random = w.starts
	s.Truth = w.truth
	if err := w.world.Start(s); err != nil {
		return err
	}
	for _, number := range lanes {
		lane := int(number)
		w.begin(lane, w.task.sensing)
		if w.ledger != nil {
			w.ledger.restart(lane)
		}
		if lane < w.filmed {
			w.filmAsItIs(lane)
		}
	}
	return nil
}
