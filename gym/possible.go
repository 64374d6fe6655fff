package gym

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// checkTimeLimits refuses a running lane whose episode this batch would already have ended.
func (e *Engine) checkTimeLimits(l *lanes) error {
	const message = "lane %d of the snapshot has reached this environment's %s of %d"
	rules := e.spec.Rules
	decisions := l.decisions
	if !e.spec.MultiTick {
		decisions = l.ticks // Decisions of one tick are not counted apart.
	}
	for lane, s := range l.status {
		if s != running {
			continue
		}
		if l.ticks[lane] >= limit(rules.MaxTicks) {
			return Errorf(BadSnapshot, message, lane, "max_ticks", rules.MaxTicks).In("max_ticks")
		}
		if decisions[lane] >= limit(rules.MaxDecisions) {
			return Errorf(BadSnapshot, message, lane, "max_decisions", rules.MaxDecisions).In("max_decisions")
		}
	}
	return nil
}

// possible reports whether the dynamics can safely be given these lanes.
func (e *Engine) possible(l *lanes) bool {
	for lane, s := range l.status {
		inTime := l.ticks[lane] >= 0 && l.decisions[lane] >= 0
		if s > ended || (s == unstarted) != (l.status[0] == unstarted) || !inTime {
			return false
		}
	}
	if l.status[0] == unstarted {
		return true // The first reset sets all the rest.
	}
	for k, column := range l.kept {
		kept := e.task.sensing.kept[k]
		if slices.ContainsFunc(column, func(x float64) bool { return !(x >= kept.Low && x <= kept.High) }) {
			return false
		}
	}
	t := e.task
	if !inRange(l.truth, t.Description.State) || !inRange(l.seen, t.Sampled()) {
		return false
	}
	// A discrete state may be an index into tables, even if its variables do not say so.
	if t.Description.Observation.Continuous() || t.Sight.Readings != nil {
		return true
	}
	return t.observable(l.truth[:len(l.seen)]) && t.observable(l.seen)
}

func inRange(state State, variables []Variable) bool {
	for v, variable := range variables {
		for _, x := range state[v] {
			counted := x >= 0 && x < float64(variable.Count) && x == math.Trunc(x)
			if !(math.Abs(x) <= math.MaxFloat32) || variable.Count > 0 && !counted {
				return false
			}
		}
	}
	return true
}

// observable reports whether every lane's observation is in the task's discrete space.
func (t *Task) observable(state State) bool {
	space, lanes := t.Description.Observation, len(state[0])
	observed := columns[float64](space.Width(), min(lanes, BlockSize))
	rows := make([]float32, len(observed[0])*space.Width())
	part := make(State, len(state))
	for from := 0; from < lanes; from += BlockSize {
		n := min(BlockSize, lanes-from)
		window(part, state, from, from+n)
		window(observed, observed, 0, n)
		t.observe(observed, part)
		vec.Interleave(rows, observed)
		if !allowed(rows[:n*space.Width()], space.highs()) {
			return false
		}
	}
	return true
}
