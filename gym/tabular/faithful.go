package tabular

import (
	"errors"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Exact returns the tables of some dynamics, if they say all that the dynamics do.
// A type that embeds a [Model] has its tables even if it replaces Tick, so its play is compared with theirs.
func Exact(dynamics gym.Dynamics) (*Model, error) {
	model := Of(dynamics)
	if model == nil {
		return nil, errors.New("has no tables: only a task with finitely many states can be solved exactly")
	}
	if _, plain := dynamics.(*Model); plain {
		return model, nil
	}
	if method := model.firstDifference(dynamics); method != "" {
		return nil, fmt.Errorf("has a %s of its own, which its tables do not describe; put the change into the outcomes given to tabular.New", method)
	}
	return model, nil
}

// firstDifference names a method in which the dynamics differ from the model, if it finds one.
func (m *Model) firstDifference(dynamics gym.Dynamics) string {
	ours, theirs := m.Describe(), dynamics.Describe()
	switch {
	case !slices.Equal(ours.Idle, theirs.Idle) || len(theirs.State) != 1 ||
		ours.Control.Size() != theirs.Control.Size() || theirs.Control.Width() != 1 ||
		ours.Observation.Size() != theirs.Observation.Size() || theirs.Observation.Width() != 1:
		return "Describe"
	case !m.startsAlike(dynamics):
		return "Start"
	case !m.observesAlike(dynamics):
		return "Observe"
	case !m.ticksAlike(dynamics):
		return "Tick"
	}
	return ""
}

// trials is the fewest draws that are compared.
const trials = 1 << 12

func (m *Model) startsAlike(dynamics gym.Dynamics) bool {
	ourRandom := gym.Generator{IncrementLow: 1}
	theirRandom := ourRandom
	ours, theirs := make([]float64, 1), make([]float64, 1)
	for range trials {
		m.Start(ours, &ourRandom)
		dynamics.Start(theirs, &theirRandom)
		if ours[0] != theirs[0] {
			return false
		}
	}
	return true
}

func (m *Model) observesAlike(dynamics gym.Dynamics) bool {
	observed := [][]float64{{0}}
	state := gym.State{{0}}
	for s := range m.States {
		state[0][0] = float64(s)
		dynamics.Observe(observed, state)
		if observed[0][0] != float64(s) {
			return false
		}
	}
	return true
}

// ticksAlike plays every action in every state. An extra draw shows in the streams, however rarely it matters.
func (m *Model) ticksAlike(dynamics gym.Dynamics) bool {
	ours, theirs := gym.NewBlock(m.Describe(), gym.BlockSize), gym.NewBlock(m.Describe(), gym.BlockSize)
	rows := len(m.States) * len(m.Actions)
	seeds := gym.Stream(0)
	for first := 0; first < max(rows, trials); first += gym.BlockSize {
		for lane := range gym.BlockSize {
			row := (first + lane) % rows
			noise := seeds.Split()
			for _, b := range []*gym.Block{ours, theirs} {
				b.State[0][lane] = float64(row / len(m.Actions))
				b.Control[0][lane] = float32(row % len(m.Actions))
				b.Noise[lane] = noise
				b.Terminated[lane] = false
			}
		}
		m.Tick(ours)
		dynamics.Tick(theirs)
		if !slices.Equal(ours.State[0], theirs.State[0]) || !slices.Equal(ours.Reward, theirs.Reward) ||
			!slices.Equal(ours.Terminated, theirs.Terminated) || !slices.Equal(ours.Noise, theirs.Noise) {
			return false
		}
	}
	return true
}
