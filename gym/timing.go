package gym

// Timing is what a sensing offers an agent that plans when to take its next look, which is then exact and of the whole state.
type Timing struct {
	// Blind means that ticks may pass with no look, and Steers that the control may change meanwhile.
	Blind, Steers bool
	// Rough means that there are also looks of less accuracy, so a plan of exact ones need not be the best.
	// Of a numbered state, such a look is exact with a chance of its accuracy, and otherwise an even draw. Even one of 0 gives a sample.
	Rough bool
	// Accuracies lists, rising, what may be asked of each sensor at a look. A sensing that leaves it out has no [Looking].
	Accuracies []float64
	// Encode writes a lane's action.
	Encode func(action []float32, m Move)
}

// Move is one decision of such an agent.
type Move struct {
	// Controls has a row for each tick, of which the last is held.
	Controls []float32
	// Ticks is for a [Sight.MultiTick] sensing, whose decisions always end in a look. Look is for the others.
	Ticks int
	Look  bool
	// Accuracy, unless nil, takes the place of Look. It has one of the sensing's Accuracies for each sensor.
	Accuracy []float64
}

// Asks returns the accuracy that a move of one tick asks of a sensor.
func (m Move) Asks(sensor int) float64 {
	if m.Accuracy != nil {
		return m.Accuracy[sensor]
	}
	return flag(m.Look)
}

// Timing returns what an agent can do about its looks. If timing them is not all that there is to it, the error says why.
func (t *Task) Timing() (*Timing, error) {
	if t.Description.Hidden > 0 {
		hidden := t.Description.State[len(t.Description.Visible())]
		return nil, Errorf(BadOption, "it takes a look to show the whole state, and nothing shows this task's %s", hidden.Name)
	}
	return t.visibleTiming()
}

// visibleTiming is Timing for all of the state that is not hidden.
func (t *Task) visibleTiming() (*Timing, error) {
	switch {
	case t.sensing.Timing == nil:
		return nil, t.unknownSensing()
	case t.Sight.Readings != nil:
		return nil, Errorf(BadOption, "it takes a look to show the whole state, and this task's sensors give readings").In("sensing")
	case len(t.Sight.Sensors) > 1 || len(t.alwaysSeen) > 0:
		return nil, Errorf(BadOption, "it takes a look to show the whole state, and this task's sensors each show a part").In("sensing")
	case len(t.interfering) > 0:
		return nil, unknownModifier(t.interfering[0].Name)
	}
	return t.sensing.Timing, nil
}

func (t *Task) unknownSensing() error {
	return Errorf(BadOption, "it knows nothing of sensing=%s", t.Rules.Sensing).In("sensing")
}

func unknownModifier(name string) error {
	return Errorf(BadOption, "it cannot take %s into account", name).In(name)
}

// checkRestrictions allows restricted controls only where each is chosen in a state that has just been seen.
// Otherwise the one that runs in its place would be a look for free.
func (t *Task) checkRestrictions() error {
	if !t.Description.Restricted {
		return nil
	}
	const why = "some actions are available only in some states, so an agent must have just seen the state when it chooses one"
	timing, err := t.visibleTiming()
	switch {
	case len(t.interfering) > 0:
		name := t.interfering[0].Name
		return Errorf(BadOption, "%s, which %s does not ensure", why, name).In(name)
	case err != nil || timing.Steers:
		return Errorf(BadOption, "%s; use sensing=full, or interval with an idle action", why).In("sensing")
	case timing.Blind && (t.Description.Idle == nil || t.Description.IdleRestricted):
		return Errorf(BadOption, "%s; under sensing=%s, name an idle action that is available everywhere", why, t.Rules.Sensing).In("sensing")
	}
	return nil
}
