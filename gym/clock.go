package gym

import "slices"

// Clock makes a task's looks at a fixed period, each of them exact and with every sensor.
type Clock struct {
	// Period is the ticks between looks, or 0 for never.
	Period int
	// Task is the one that is played, and View is what is left of it for an agent to choose: its action is only
	// the control, and its observation says how old the last look is. A view describes; only Task can be run.
	Task, View *Task

	timing *Timing
	// addsAge is true if the view's observation has an age that the task's lacks.
	addsAge bool
}

// Periods returns the longest period that a task's sensing allows, or 0 if it allows never looking.
func (t *Task) Periods() (longest int, err error) {
	switch {
	case t.sensing.Timing == nil:
		return 0, t.unknownSensing()
	case !t.sensing.Timing.Blind:
		return 1, nil
	case t.Sight.MultiTick:
		return t.Rules.MaxInterval, nil
	}
	return 0, nil
}

// NewClock puts a task on a clock. Where looks are forced, a period of 0 is the longest that is allowed.
func NewClock(task *Task, period int) (*Clock, error) {
	longest, err := task.Periods()
	if err != nil {
		return nil, err
	}
	if longest > 0 && period > longest {
		why := "which looks on every tick"
		if task.Sight.MultiTick {
			why = "as max_interval says"
		}
		return nil, Errorf(BadOption, "a period can be at most %d under sensing=%s, %s", longest, task.Rules.Sensing, why).In("period")
	}
	if period == 0 {
		period = longest
	}
	c := &Clock{Period: period, Task: task, timing: task.sensing.Timing}
	c.addsAge = period != 1 && !task.Sight.MultiTick && !task.Sight.Observation.Has(RoleAge)
	c.View = c.view()
	return c, nil
}

// Clock returns the clock of which the task is the view, or nil.
func (t *Task) Clock() *Clock { return t.clock }

func (c *Clock) view() *Task {
	view, fitting, timing := *c.Task, *c.Task.sensing, *c.timing
	view.clock = c
	view.Rules.FlatActions = false
	view.action = c.controls()
	view.Sight.Action = view.action
	if c.addsAge {
		view.Sight.Observation = view.Sight.Observation.With(c.age())
	}
	timing.Encode = func(action []float32, m Move) {
		width := view.Description.Control.Width()
		for at := 0; at < view.action.Width(); at += width {
			copy(action[at:][:width], m.Controls[min(at, len(m.Controls)-width):])
		}
	}
	fitting.Timing = &timing
	view.sensing = &fitting
	return &view
}

// controls is the space of a decision's controls: one for each tick, if the sensing takes a string of them.
func (c *Clock) controls() Space {
	control := c.Task.Description.Control
	if !c.Task.Sight.MultiTick || !c.timing.Steers {
		return control
	}
	return Space{Kind: control.Kind}.With(slices.Repeat(control.Fields, c.Period)...)
}

func (c *Clock) age() Field {
	const mostCounted = 1 << 24
	oldest := mostCounted
	if !c.Task.Sight.Observation.Continuous() {
		oldest = c.Task.Rules.MaxInterval
	}
	if c.Period > 0 {
		oldest = min(oldest, c.Period-1)
	}
	return Field{Name: "age", High: float32(oldest), Role: RoleAge}
}

// phase is the ticks since the last look was due, after so many decisions of one tick.
func (c *Clock) phase(decisions int) int {
	if c.Period == 0 {
		return decisions
	}
	return decisions % c.Period
}

// Act writes a row of the task's action, for a row of the view's that follows so many decisions of an episode.
func (c *Clock) Act(action, controls []float32, decisions int) {
	c.timing.Encode(action, Move{Controls: controls, Ticks: c.Period, Look: c.phase(decisions+1) == 0})
}

// Observe writes a row of the view's observation, for a row of the task's that follows so many decisions.
func (c *Clock) Observe(dst, observation []float32, decisions int) {
	copy(dst, observation)
	if c.addsAge {
		age := len(observation)
		dst[age] = min(float32(c.phase(decisions)), c.View.Sight.Observation.Fields[age].High)
	}
}
