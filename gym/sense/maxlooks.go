package sense

import (
	"math"

	"github.com/peekgym/peekgym/gym"
)

// maxLooks limits the looks of an episode. A look counts by its accuracy, and once it is paid for, whether or not it arrives.
type maxLooks struct {
	Most *float64 `json:"max_looks,omitzero" doc:"the looks that an episode may take; under noise, the sum of their accuracy" min:"0" max:"1e7"`

	left gym.Slot
}

func (m *maxLooks) Fit(f *gym.Fitting) error {
	if m.Most == nil {
		return nil
	}
	most := *m.Most
	if most != math.Trunc(most) && !f.Action.Has(gym.RoleBeta) {
		return gym.Errorf(gym.BadOption, "option max_looks: must be a whole number under sensing=%s, not %v", f.Rules.Sensing, most).In("max_looks")
	}
	// Gymnasium warns of a field whose bounds are equal.
	high := float32(max(math.Ceil(most), 1))
	field := gym.Field{Name: "looks_left", High: high, Role: gym.RoleLeft}
	f.BeforeTicks(m.ration)
	f.AfterArrival(m.spend)
	if f.Observation.Continuous() || !f.Action.Has(gym.RoleBeta) {
		m.left = f.Show(field, most)
		return nil
	}
	// A discrete observation cannot hold a part of a look.
	m.left = f.Keep(gym.Kept{Name: "accuracy_left", First: most, High: most})
	rounded := f.Show(field, math.Ceil(most))
	f.AfterArrival(func(d *gym.Decision) {
		shown := d.Kept(rounded)
		for i, left := range d.Kept(m.left) {
			shown[i] = math.Ceil(left)
		}
	})
	return nil
}

// Foresee implements gym.Foreseeable.
func (m *maxLooks) Foresee(looking *gym.Looking) error {
	looking.MaxLooks = *m.Most
	return nil
}

// ration serves the sensors in order, as far as what is left will go.
func (m *maxLooks) ration(d *gym.Decision) {
	room := d.Scratch
	copy(room, d.Kept(m.left))
	for _, accuracy := range d.Accuracy {
		for i, asked := range accuracy {
			accuracy[i] = min(asked, room[i])
			room[i] -= accuracy[i]
		}
	}
}

// spend waits for the payment, since an ending may come before the look.
func (m *maxLooks) spend(d *gym.Decision) {
	left := d.Kept(m.left)
	for _, accuracy := range d.Accuracy {
		for i, paid := range accuracy {
			left[i] -= paid
		}
	}
}
