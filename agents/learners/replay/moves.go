package replay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// mostChoices bounds the outputs of a critic, which has one for each choice.
const mostChoices = 4096

// moves is what a learner picks from. A move is a choice, which numbers the values of all discrete
// fields together, and a level from -1 to 1 for each continuous field.
type moves struct {
	fields     []gym.Field
	discrete   []discreteField
	continuous []int
	choices    int
	// If repeats is above 0, a choice ends in a digit that says how long its control is held, and that decides the looks.
	repeats int
	looks   []int
}

// discreteField takes count values, a step apart.
type discreteField struct {
	index, count int
	step         float32
}

func newMoves(action gym.Space, repeats int) (*moves, error) {
	if repeats > 0 && !action.Has(gym.RoleLook) {
		return nil, errors.New("repeats, as in the preset dmsoa, needs a look on each tick: use sensing=skip or select")
	}
	m := &moves{fields: action.Fields, repeats: repeats, choices: max(repeats, 1)}
	for i, f := range action.Fields {
		d := discreteField{i, 2, f.High - f.Low}
		switch {
		case f.Role == gym.RoleLook && repeats > 0:
			m.looks = append(m.looks, i)
			continue
		case f.Role == gym.RoleLook:
		case f.Role == gym.RoleTicks || !action.Continuous():
			d.count, d.step = int(f.High-f.Low)+1, 1
		default:
			m.continuous = append(m.continuous, i)
			continue
		}
		m.discrete = append(m.discrete, d)
		m.choices *= d.count
		if m.choices > mostChoices {
			return nil, fmt.Errorf("it values each combination of the action's discrete fields, and there are over %d; ppo has no such limit", mostChoices)
		}
	}
	return m, nil
}

// write gives a move's action once it has been held for so many decisions, and reports whether that is its last.
func (m *moves) write(action []float32, choice int, levels []float32, held int) (last bool) {
	last = true
	if m.repeats > 0 {
		last = held == choice%m.repeats
		choice /= m.repeats
	}
	for _, i := range m.looks {
		action[i] = m.fields[i].Low
		if last {
			action[i] = m.fields[i].High
		}
	}
	for _, d := range slices.Backward(m.discrete) {
		action[d.index] = m.fields[d.index].Low + d.step*float32(choice%d.count)
		choice /= d.count
	}
	for k, i := range m.continuous {
		f := &m.fields[i]
		action[i] = min(max((f.Low+f.High)/2+(f.High-f.Low)/2*levels[k], f.Low), f.High)
	}
	return last
}
