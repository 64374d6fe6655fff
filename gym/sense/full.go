package sense

import "github.com/peekgym/peekgym/gym"

// full looks on every tick, and pays each time.
type full struct{ exact }

func newFull(world gym.Description, _ gym.Rules) (gym.Sensor, error) {
	f := &full{newExact(world)}
	f.sight.Direct = true
	return f, nil
}

func (*full) Decide(d *gym.Decision) {
	for i := range d.Accuracy {
		d.Accuracy[i] = 1
	}
}
