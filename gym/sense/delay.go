package sense

import (
	"math"

	"github.com/peekgym/peekgym/gym"
)

// delay holds each sample back for some ticks. Each lane has a ring with a place for each tick:
// a new sample takes the place of the one that is now due.
type delay struct {
	Ticks int `json:"delay,omitzero" doc:"the ticks from a sample's taking to its arrival" min:"0" max:"1024"`

	// A place has a value for each variable in samples, and in sent a 1 for each sensor whose sample is on its way.
	samples, sent gym.Slot
}

func (l *delay) Fit(f *gym.Fitting) error {
	if l.Ticks == 0 {
		return nil
	}
	if f.MultiTick {
		return gym.Errorf(gym.BadOption, "delay needs a decision on every tick, and under sensing=%s the next one waits for its look; try skip",
			f.Rules.Sensing).In("delay")
	}
	f.Delay += l.Ticks
	l.samples = f.Keep(gym.Kept{Name: "delay.samples", Width: l.Ticks * len(f.Sampled()), Low: -math.MaxFloat32, High: math.MaxFloat32})
	l.sent = f.Keep(gym.Kept{Name: "delay.sent", Width: l.Ticks * len(f.Sensors), High: 1})
	f.AfterTicks(l.exchange)
	return nil
}

// Foresee implements gym.Foreseeable.
func (*delay) Foresee(*gym.Looking) error {
	return gym.Errorf(gym.BadOption,
		"it cannot take delay into account: a late sample is of an earlier state, so a belief about the present one is not enough").In("delay")
}

func (l *delay) exchange(d *gym.Decision) {
	samples, sent := d.Kept(l.samples), d.Kept(l.sent)
	for i, tick := range d.Clock {
		place := i*l.Ticks + int(tick%int64(l.Ticks))
		held := samples[place*len(d.Sample):]
		for v, sample := range d.Sample {
			sample[i], held[v] = held[v], sample[i]
		}
		flags := sent[place*len(d.Arrived):]
		for s, arrived := range d.Arrived {
			due := flags[s] == 1
			flags[s] = 0
			if arrived[i] {
				flags[s] = 1
			}
			arrived[i] = due
		}
	}
}
