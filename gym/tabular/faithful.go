package tabular

import (
	"errors"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Exact returns the tables of some dynamics, if they say all that the dynamics do, and an exact look shows their state.
func Exact(dynamics gym.Dynamics) (*Model, error) {
	h, err := faithful(dynamics)
	switch {
	case err != nil:
		return nil, err
	case h.signal != nil:
		return nil, errors.New("shows only a signal, and never its state")
	case h.regimes != nil:
		return nil, errors.New("has regimes, which no look shows")
	}
	return h.model, nil
}

// faithful returns the tables of some dynamics, if they say all that the dynamics do.
// A type that embeds a [Model] or a [Hidden] has its tables even if it replaces Tick, so its play is compared with theirs.
func faithful(dynamics gym.Dynamics) (*Hidden, error) {
	h := hiddenOf(dynamics)
	if h == nil {
		return nil, errors.New("has no tables: only a task with finitely many states can be solved exactly")
	}
	switch dynamics.(type) {
	case *Model, *Hidden:
		return h, nil
	}
	if method := h.firstDifference(dynamics); method != "" {
		return nil, fmt.Errorf("has a %s of its own, which its tables do not describe; put the change into the outcomes given to tabular.New", method)
	}
	return h, nil
}

// firstDifference names a method in which the dynamics differ from the tables, if it finds one.
func (h *Hidden) firstDifference(dynamics gym.Dynamics) string {
	ours, theirs := h.Describe(), dynamics.Describe()
	switch {
	case !slices.Equal(ours.Idle, theirs.Idle) || len(theirs.State) != len(ours.State) ||
		ours.Hidden != theirs.Hidden || ours.Signal != theirs.Signal || !slices.Equal(ours.Instruments, theirs.Instruments) ||
		ours.Control.Size() != theirs.Control.Size() || theirs.Control.Width() != 1 ||
		ours.Observation.Size() != theirs.Observation.Size() || theirs.Observation.Width() != 1:
		return "Describe"
	case !h.startsAlike(dynamics, len(ours.State)):
		return "Start"
	case !observesItself(dynamics, int(ours.Observation.Size())):
		return "Observe"
	case !h.ticksAlike(dynamics, ours):
		return "Tick"
	}
	return ""
}

// trials is the fewest draws that are compared.
const trials = 1 << 12

func (h *Hidden) startsAlike(dynamics gym.Dynamics, variables int) bool {
	ourRandom := gym.Generator{IncrementLow: 1}
	theirRandom := ourRandom
	ours, theirs := make([]float64, variables), make([]float64, variables)
	for range trials {
		h.Start(ours, &ourRandom)
		dynamics.Start(theirs, &theirRandom)
		if !slices.Equal(ours, theirs) {
			return false
		}
	}
	return true
}

func observesItself(dynamics gym.Dynamics, values int) bool {
	observed := [][]float64{{0}}
	state := gym.State{{0}}
	for s := range values {
		state[0][0] = float64(s)
		dynamics.Observe(observed, state)
		if observed[0][0] != float64(s) {
			return false
		}
	}
	return true
}

// ticksAlike plays every action in every state. An extra draw shows in the streams, however rarely it matters.
func (h *Hidden) ticksAlike(dynamics gym.Dynamics, description gym.Description) bool {
	ours, theirs := gym.NewBlock(description, gym.BlockSize), gym.NewBlock(description, gym.BlockSize)
	actions := len(h.model.Actions)
	rows := len(h.model.States) * actions
	variables := make([]float64, len(description.State))
	seeds := gym.Stream(0)
	for first := 0; first < max(rows, trials); first += gym.BlockSize {
		for lane := range gym.BlockSize {
			row := (first + lane) % rows
			h.place(variables, row/actions)
			noise := seeds.Split()
			for _, b := range []*gym.Block{ours, theirs} {
				for v, x := range variables {
					b.State[v][lane] = x
				}
				b.Control[0][lane] = float32(row % actions)
				b.Noise[lane] = noise
				b.Terminated[lane] = false
			}
		}
		h.Tick(ours)
		dynamics.Tick(theirs)
		if !slices.EqualFunc(ours.State, theirs.State, slices.Equal) || !slices.Equal(ours.Reward, theirs.Reward) ||
			!slices.Equal(ours.Terminated, theirs.Terminated) || !slices.Equal(ours.Noise, theirs.Noise) {
			return false
		}
	}
	return true
}
