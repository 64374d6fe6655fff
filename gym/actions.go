package gym

import (
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

const maxFlatActions = 1 << 16

// NotWhole stands for a fraction or a NaN among discrete actions that travel as integers.
const NotWhole float32 = math.MinInt64

func flatSpace(s Space) (Space, error) {
	if s.Continuous() {
		return s, Errorf(BadOption, "flat_actions needs a discrete control, and this task's is continuous").In("flat_actions")
	}
	if s.Size() > maxFlatActions {
		return s, Errorf(BadOption, "flat_actions would give more than %d actions; lower max_interval", maxFlatActions).In("flat_actions")
	}
	return NewDiscrete("action", int(s.Size())), nil
}

// CheckLength says whether there is one row of actions for each lane.
func (s *Spec) CheckLength(actions []float32) error {
	if want := s.Lanes * len(s.Action.Fields); len(actions) != want {
		return Errorf(BadAction, "got %d action values, but %d lanes of %s take %d", len(actions), s.Lanes, s.Action, want)
	}
	return nil
}

// validate checks the whole batch before any lane moves.
func (e *Engine) validate(actions []float32) error {
	if err := e.spec.CheckLength(actions); err != nil {
		return err
	}
	if allowed(actions, e.highs) {
		return nil
	}
	space := e.spec.Action
	for i, x := range actions {
		lane, field := i/space.Width(), space.Fields[i%space.Width():][:1]
		if e.status[lane] != ended && !allowed(actions[i:i+1], Space{space.Kind, field}.highs()) {
			fault := fmt.Sprintf("%v, which is not in %s", x, Space{Discrete, field})
			if space.Continuous() {
				fault = fmt.Sprintf("%v, which is not a finite number", x)
			} else if x == NotWhole {
				fault = "not a whole number"
			}
			return Errorf(BadAction, "action field %s of lane %d is %s", field[0].Name, lane, fault).In(field[0].Name).At(lane)
		}
	}
	return nil
}

// highs lists a discrete space's bounds, as allowed takes them. A Box has none.
func (s Space) highs() (all []float32) {
	for i := 0; i < s.Width() && !s.Continuous(); i++ {
		all = append(all, s.Fields[i].High)
	}
	return all
}

// allowed reports whether rows can be played. A Box clips any finite number.
func allowed(rows, highs []float32) bool {
	if highs == nil {
		return vec.Finite(rows)
	}
	return vec.Counts(rows, highs)
}

// load turns the block's rows of actions into columns, within their bounds.
func (w *worker) load(actions []float32) {
	fields, columns, width := w.task.Sight.Action.Fields, w.decision.Action, w.spec.Action.Width()
	rows := actions[w.from*width : w.to*width]
	if width < len(fields) {
		unflatten(columns, rows, fields)
	} else {
		vec.Deinterleave(columns, rows)
	}
	if w.highs == nil { // A Box
		for f, column := range columns {
			vec.Clip32(column, fields[f].Low, fields[f].High)
		}
	}
	// The action of a lane that is about to restart was not checked, so it gets a safe one.
	for _, lane := range w.restarting {
		for f, column := range columns {
			column[int(lane)-w.from] = fields[f].Low
		}
	}
}

func unflatten(columns [][]float32, flat []float32, fields []Field) {
	for i, action := range flat {
		rest := uint32(action)
		for f, field := range slices.Backward(fields) {
			count := uint32(field.Count())
			columns[f][i], rest = float32(rest%count), rest/count
		}
	}
}

// Flatten turns rows of the sensing's own action space into the task's actions, in place.
// It changes nothing unless flat_actions is set.
func (t *Task) Flatten(rows []float32) []float32 {
	if t.action.Width() == t.Sight.Action.Width() {
		return rows
	}
	flat := rows[:len(rows)/t.Sight.Action.Width()]
	for lane := range flat {
		flat[lane] = float32(t.Sight.Action.Index(rows, lane))
	}
	return flat
}
