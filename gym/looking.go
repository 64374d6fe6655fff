package gym

import "math"

// Looking is what a task's sensing offers an agent that plans on beliefs. Such an agent need not see the whole state.
type Looking struct {
	Timing
	// Loss is the chance that a look which was paid for never arrives, so that the last sample stays.
	Loss float64
	// MaxLooks bounds the sum of an episode's accuracies, or is +Inf. Sensors are served in order, and the last gets what is left.
	MaxLooks float64
	// ShowsArrival means that an observation tells a lost look from one that repeats the last sample.
	ShowsArrival bool
	// Decode gives each sensor's last reading in a lane's observation, or a signal as the only entry. Until there has
	// been one, it is the number of readings. If ShowsArrival, arrived says which came with this observation.
	Decode func(readings []int32, arrived []bool, observation []float32)
}

// Foreseeable is for a modifier that an agent can plan for. Without it, one that changes looks rules such agents out.
type Foreseeable interface {
	// Foresee writes what the modifier does, or says why that cannot be done.
	Foresee(l *Looking) error
}

// Looking returns what an agent can do about its looks, and what it learns from them. If that cannot be told, the error says why.
func (t *Task) Looking() (*Looking, error) {
	timing := t.sensing.Timing
	if timing == nil || timing.Accuracies == nil || len(t.alwaysSeen) > 0 {
		return nil, t.unknownSensing()
	}
	space := t.Description.Observation
	if space.Continuous() || space.Width() != len(t.Sight.Sensors) {
		return nil, Errorf(BadOption, "it needs each sensor to show one of finitely many readings")
	}
	l := &Looking{Timing: *timing, MaxLooks: math.Inf(1)}
	for _, modifier := range t.interfering {
		foreseeable, ok := modifier.rule.(Foreseeable)
		if !ok {
			return nil, unknownModifier(modifier.Name)
		}
		if err := foreseeable.Foresee(l); err != nil {
			return nil, err
		}
	}
	var ages []int
	for i, field := range t.Sight.Observation.Fields {
		if field.Role == RoleAge {
			ages = append(ages, i)
		}
	}
	l.ShowsArrival = len(ages) == len(t.Sight.Sensors)
	l.Decode = func(readings []int32, arrived []bool, observation []float32) {
		for s := range space.Fields {
			readings[s] = int32(observation[s])
			if l.ShowsArrival {
				// An age stops at its highest, so only 0 says anything. It is also 0 at a reset that shows nothing.
				unread := t.Sight.Readings != nil && observation[s] == space.Fields[s].High
				arrived[s] = observation[ages[s]] == 0 && !unread
			}
		}
	}
	return l, nil
}
