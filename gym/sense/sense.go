// Package sense holds the rules for looking. A task has one sensing, and any of the modifiers that fit it.
package sense

import "github.com/peekgym/peekgym/gym"

// All lists the rules. Modifiers act, and add their fields, in this order.
func All() []gym.Sensing {
	return []gym.Sensing{
		{Name: "full", New: newRule[full]},
		{Name: "noise", New: newRule[noise]},
		{Name: "skip", New: newRule[skip]},
		{Name: "select", New: newRule[selection]},
		{Name: "interval", New: newRule[interval]},
		{Name: "plan", New: newRule[plan]},
		{Name: "loss", New: newRule[loss], Modifies: true, Example: gym.Options{"loss": 0.4}},
		{Name: "delay", New: newRule[delay], Modifies: true, Example: gym.Options{"delay": 2}},
		{Name: "show_age", New: newAges, Modifies: true, Example: gym.Options{"show_age": false}},
		{Name: "max_looks", New: newRule[maxLooks], Modifies: true, Example: gym.Options{"max_looks": 3}},
	}
}

// newRule is for a rule whose defaults are zeros.
func newRule[T any, P interface {
	*T
	gym.SensingRule
}]() gym.SensingRule {
	return P(new(T))
}

// actionField is the continuous field if the control is continuous, else one of count values.
func actionField(f *gym.Fitting, role gym.Role, low, high float32, count int) gym.Field {
	if !f.Description.Control.Continuous() {
		low, high = 0, float32(count-1)
	}
	return gym.Field{Name: string(role), Low: low, High: high, Role: role}
}

// forSensor gives a field the name of its sensor, if that has one.
func forSensor(field gym.Field, sensor gym.Sensor) gym.Field {
	if sensor.Name != "" {
		field.Name += "_" + sensor.Name
	}
	return field
}

func askExactLooks(d *gym.Decision) {
	for _, accuracy := range d.Accuracy {
		for i := range accuracy {
			accuracy[i] = 1
		}
	}
}

// encodeLooks is for a sensing whose action is the control, and then a field for each sensor that runs from a miss to an exact look.
func encodeLooks(controls, sensors int, look, miss float32) func([]float32, gym.Move) {
	return func(action []float32, m gym.Move) {
		copy(action[:controls], m.Controls)
		for s := range sensors {
			action[controls+s] = miss + (look-miss)*float32(m.Asks(s))
		}
	}
}
