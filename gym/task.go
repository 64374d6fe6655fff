package gym

import (
	"cmp"
	"sync"

	"github.com/peekgym/peekgym/internal/printed"
)

// Task is a world and the sensing of it, under rules. It never changes, so many environments can share it.
type Task struct {
	Entry
	Rules Rules
	// Dynamics is nil for a task that has an [Outline].
	Dynamics    Dynamics
	Description Description
	Sight       Sight
	Fees        Fees

	config any
	listed []listedRule
	given  []string

	sensing *Fitting
	// alwaysSeen lists the variables that no sensor covers.
	alwaysSeen []int
	// interfering lists the modifiers that change which looks are taken, or what becomes of them.
	interfering []listedRule
	// action is the sensing's own space, or its flat form.
	action Space

	fingerprint func() Options
	// clock is set if the task is only a view.
	clock *Clock
}

func (t *Task) build(description Description) (err error) {
	t.Description = description
	t.Rules.inherit(description)
	if description.Sensing != "" && !t.Given("sensing") && t.Defaults["sensing"] == nil {
		t.Rules.Sensing = description.Sensing
	}
	if err := t.fitSensing(); err != nil {
		return err
	}
	if err := cmp.Or(t.checkSignal(), t.checkRestrictions()); err != nil {
		return err
	}
	t.Fees = newFees(t.Rules, t.Sight.Sensors)
	t.fingerprint = sync.OnceValue(t.hashedOptions)
	t.action = t.Sight.Action
	if t.Rules.FlatActions {
		t.action, err = flatSpace(t.action)
	}
	return err
}

// Title is what to call the task in headings: its id, unless its [Config] has a method Title that gives another name.
func (t *Task) Title() string {
	if named, ok := t.config.(interface{ Title() string }); ok && named.Title() != "" {
		return printed.Name(named.Title())
	}
	return t.ID
}

// Spec describes a batch of the task.
func (t *Task) Spec(batch Batch) Spec {
	spec := Spec{
		Task: t.ID, Batch: batch, Rules: t.Rules, Action: t.action, Observation: t.Sight.Observation,
		Variables: len(t.Sampled()),
		Priced:    !t.Sight.Direct || t.Fees.Look > 0,
		MultiTick: t.Sight.MultiTick,
		Arrivals:  t.Sight.Delay > 0 || t.Sight.Lossy,
		Delay:     t.Sight.Delay,
		Noisy:     t.Sight.Action.Has(RoleBeta),
	}
	if t.Sight.Named() {
		for _, sensor := range t.Sight.Sensors {
			spec.Sensors = append(spec.Sensors, sensor.Name)
		}
	}
	return spec
}
