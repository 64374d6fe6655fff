package tabular

import "slices"

// Available reports whether an action may be taken in a state.
func (h *Header) Available(state, action int) bool {
	return h.Unavailable == nil || !h.Unavailable[state*len(h.Actions)+action]
}

// StandIn returns the action that runs when one is chosen: itself where it is available, or else the idle
// action, or else the first that is available. Every state in which something is decided must have one.
func (h *Header) StandIn(state, action int) int {
	if h.Available(state, action) {
		return action
	}
	if h.Idle != NoIdle && h.Available(state, h.Idle) {
		return h.Idle
	}
	return max(0, slices.Index(h.Unavailable[state*len(h.Actions):][:len(h.Actions)], false))
}

// everywhere reports whether an action is available in every state.
func (h *Header) everywhere(action int) bool {
	for state := range h.States {
		if !h.Available(state, action) {
			return false
		}
	}
	return true
}
