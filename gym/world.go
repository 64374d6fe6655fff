package gym

import (
	"math/big"

	"github.com/peekgym/peekgym/internal/settings"
)

// World is what an engine drives: the lanes of one batch, with no clock, sensing or bookkeeping.
// The engine keeps what could be seen of each lane, its truth. Any other state is the world's own.
// After an error from Start or Tick, every lane needs a reset.
type World interface {
	// CheckOptions refuses a reset's options, before anything changes.
	CheckOptions(options Options) error
	// Start begins an episode in some lanes.
	Start(s *Start) error
	// Tick does for the block what [Dynamics] do, and sets Truncated. Its row k is lane lanes[k], or [NoLane].
	Tick(lanes []int32, b *Block) error
}

// NoLane marks a row whose episode has ended. A world may tick it or not: its outcome is dropped.
const NoLane = -1

// Start asks a world for new episodes. Random and Truth have an entry for every lane of the batch.
type Start struct {
	Lanes   []int32
	Options Options
	// Seed, if set, gives the seed that a lane was reset with, or nil. Random has been seeded with it.
	Seed   func(lane int) *big.Int
	Random []Generator
	// Truth is for the world to fill, in the lanes that start.
	Truth State

	row []float64
}

// StartChecker is for the Starter of a [StartOptions] whose options can contradict one another.
type StartChecker interface {
	Check() error
}

// dynamicsWorld is the fast kind of world. Its truth is all its state, so it can be saved, and run on many threads.
type dynamicsWorld struct{ task *Task }

func (w *dynamicsWorld) starter(options Options) (Starter, error) {
	if len(options) == 0 {
		return w.task.Dynamics, nil
	}
	tunable, ok := w.task.Dynamics.(StartOptions)
	if !ok {
		return nil, settings.Decode("reset option", options)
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

func (w *dynamicsWorld) CheckOptions(options Options) error {
	_, err := w.starter(options)
	return err
}

func (w *dynamicsWorld) Start(s *Start) error {
	starter, err := w.starter(s.Options)
	if err != nil {
		return err
	}
	for _, lane := range s.Lanes {
		starter.Start(s.row, &s.Random[lane])
		for v, x := range s.row {
			s.Truth[v][lane] = x
		}
	}
	return nil
}

func (w *dynamicsWorld) Tick(_ []int32, b *Block) error {
	w.task.Dynamics.Tick(b)
	return nil
}
