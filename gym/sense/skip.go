package sense

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// skip lets the agent look or miss on each tick, with each sensor: Koseoglu and Ozcelikkale's Scenario B.
// A miss repeats the last sample.
type skip struct{}

func (*skip) Fit(f *gym.Fitting) error {
	controls := f.Action.Width()
	look := actionField(f, gym.RoleLook, -1, 1, 2)
	for _, sensor := range f.Sensors {
		f.Action = f.Action.With(forSensor(look, sensor))
	}
	threshold := (look.Low + look.High) / 2
	f.BeforeTicks(func(d *gym.Decision) {
		for s, accuracy := range d.Accuracy {
			vec.Reaches(accuracy, d.Action[controls+s], threshold)
		}
	})
	f.Timing = &gym.Timing{Blind: true, Steers: true, Accuracies: []float64{0, 1}, Encode: encodeLooks(controls, len(f.Sensors), look.High, look.Low)}
	return nil
}
