package sense

import "github.com/peekgym/peekgym/gym"

// full looks on every tick, and pays each time.
type full struct{}

func (*full) Fit(f *gym.Fitting) error {
	f.Direct = true
	f.BeforeTicks(askExactLooks)
	controls := f.Action.Width()
	f.Timing = &gym.Timing{Accuracies: []float64{1}, Encode: func(action []float32, m gym.Move) { copy(action[:controls], m.Controls) }}
	return nil
}
