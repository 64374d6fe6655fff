package sense

import (
	"fmt"

	"github.com/peekgym/peekgym/gym"
)

// plan takes a string of controls that ends in a look: Hansen and Cohen's open-loop class.
type plan struct{}

func (*plan) Fit(f *gym.Fitting) error {
	control := f.Description.Control
	ticks := ticksField(f)
	fields := []gym.Field{ticks}
	for tick := range f.Rules.MaxInterval {
		for _, field := range control.Fields {
			field.Name = fmt.Sprintf("%s[%d]", field.Name, tick)
			fields = append(fields, field)
		}
	}
	f.Action = gym.Space{Kind: control.Kind}.With(fields...)
	chooseTicks(f, 0)

	width := control.Width()
	f.Control = func(d *gym.Decision, tick int) [][]float32 { return d.Action[1+tick*width:][:width] }
	f.Timing = &gym.Timing{Blind: true, Steers: true, Accuracies: []float64{1}, Encode: func(action []float32, m gym.Move) {
		clear(action)
		action[0] = encodeTicks(ticks, m.Ticks)
		for tick := range m.Ticks {
			row := min(tick*width, len(m.Controls)-width)
			copy(action[1+tick*width:][:width], m.Controls[row:])
		}
	}}
	return nil
}
