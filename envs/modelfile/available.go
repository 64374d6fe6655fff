package modelfile

import "slices"

// readOnly reads where the action is available: one state, or a list of them.
func (a *actionReader) readOnly(only node) error {
	if a.states.absent(only) {
		return nil
	}
	a.outside = slices.Repeat([]bool{true}, len(a.states.list))
	err := a.states.eachNamed(only, func(state int, name node) error {
		// Among numbered states, flags such as [0, 0, 1] would pass for names.
		if !a.outside[state] {
			return at(name, "state %.60q is listed twice: name each state once, rather than give a flag for every state", name.text())
		}
		a.outside[state] = false
		return nil
	})
	for state, isOutside := range a.outside {
		if isOutside {
			a.forbid(state)
		}
	}
	return err
}

// readForbidden finds the states whose reward is -inf.
func (a *actionReader) readForbidden(p *payoffs) error {
	if p.typed.is(scalar) && p.isForbidding(p.typed) {
		for state := range a.states.list {
			a.forbid(state)
		}
	}
	if p.typed.isEmpty() || !p.forbidsAnyState() {
		return nil
	}
	return a.states.each(p.typed, func(state int, value node) error {
		if p.forbidsState(value) {
			a.forbid(state)
		}
		return nil
	})
}

// forbid makes the action unavailable in a state, unless nothing is decided there.
func (a *actionReader) forbid(state int) {
	a.unavailable[state*len(a.actions.list)+a.action] = !a.terminal[state]
}

func (a *actionReader) isUnavailable(state int) bool {
	return a.unavailable[state*len(a.actions.list)+a.action]
}

func (a *actionReader) isOutside(state int) bool { return a.outside != nil && a.outside[state] }

// checkUnusedRow reads a row where the action is unavailable. A matrix needs some row there, but one given by name contradicts only.
func (a *actionReader) checkUnusedRow(state int, typed node, byName bool) error {
	w, err := a.readRow(a.states, typed)
	if err != nil {
		return err
	}
	if byName && a.isOutside(state) && len(w.outcomes) > 0 {
		return at(typed, "it is not listed in only, so its transitions would never be used: add it to only, or take them out")
	}
	return nil
}

// checkAvailable refuses a state in which an action must be chosen and none can be.
func (r *reader) checkAvailable(actions node) error {
	width := len(r.actions.list)
	for state, name := range r.states.list {
		if !slices.Contains(r.unavailable[state*width:][:width], false) {
			return at(actions, "no action is available in state %.60q: allow one there, or make it terminal", name)
		}
	}
	return nil
}
