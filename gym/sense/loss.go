package sense

import "github.com/peekgym/peekgym/gym"

// loss drops looks that were paid for, each sensor's on its own.
type loss struct {
	Chance float64 `json:"loss,omitzero" doc:"the chance that a look which was paid for never arrives" min:"0" max:"1"`

	streams gym.StreamSlot
}

func (l *loss) Fit(f *gym.Fitting) error {
	if l.Chance == 0 {
		return nil
	}
	f.Lossy = true
	l.streams = f.KeepStream("loss")
	f.AfterTicks(l.drop)
	return nil
}

// Foresee implements gym.Foreseeable.
func (l *loss) Foresee(looking *gym.Looking) error {
	looking.Loss = l.Chance
	return nil
}

// drop draws whether or not there was a look, so that policies on one seed meet the same losses.
func (l *loss) drop(d *gym.Decision) {
	streams := d.Streams(l.streams)
	for s, arrived := range d.Arrived {
		for i, paid := range d.Paid[s] {
			lost := streams[i].Float64() < l.Chance
			if lost && paid {
				arrived[i] = false
			}
		}
	}
}
