package sense

import (
	"github.com/peekgym/peekgym/gym"
)

// interval takes one control and the ticks until the next look: Hansen and Cohen's monitoring interval.
type interval struct{}

func (*interval) Fit(f *gym.Fitting) error {
	controls := f.Action.Width()
	ticks := ticksField(f)
	f.Action = f.Action.With(ticks)
	chooseTicks(f, controls)

	f.Control = func(d *gym.Decision, tick int) [][]float32 {
		if tick > 0 && d.Idle != nil {
			return d.Idle
		}
		return d.Action[:controls]
	}
	f.Timing = &gym.Timing{Blind: true, Accuracies: []float64{1}, Encode: func(action []float32, m gym.Move) {
		copy(action[:controls], m.Controls)
		action[controls] = encodeTicks(ticks, m.Ticks)
	}}
	return nil
}

// ticksField's lowest value means one tick.
func ticksField(f *gym.Fitting) gym.Field {
	return actionField(f, gym.RoleTicks, 1, float32(f.Rules.MaxInterval), f.Rules.MaxInterval)
}

func encodeTicks(field gym.Field, ticks int) float32 { return field.Low + float32(ticks-1) }

// chooseTicks has each decision run the ticks that a field of the action rounds to, and end in an exact look.
func chooseTicks(f *gym.Fitting, field int) {
	f.MultiTick = true
	low := f.Action.Fields[field].Low
	f.BeforeTicks(func(d *gym.Decision) {
		for i, x := range d.Action[field] {
			d.Ticks[i] = int32(float64(x-low) + 1.5)
		}
		askExactLooks(d)
	})
}
