package sense

import (
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// interval takes one control and the ticks until the next look: Hansen and Cohen's monitoring interval.
type interval struct {
	exact
	ticks gym.Field
	// idle holds the idle control for a whole block, or nil if the chosen one is held.
	idle [][]float32
}

func newInterval(world gym.Description, rules gym.Rules) (gym.Sensor, error) {
	ticks := ticksField(world, rules)
	s := &interval{exact: newExact(world, ticks), ticks: ticks}
	s.sight.MultiTick = true
	for _, x := range world.Idle {
		s.idle = append(s.idle, slices.Repeat([]float32{x}, gym.BlockSize))
	}
	return s, nil
}

func (s *interval) Decide(d *gym.Decision) { readTicks(d, d.Action[s.controls], s.ticks) }

func (s *interval) Control(d *gym.Decision, tick int) [][]float32 {
	if tick > 0 && s.idle != nil {
		return s.idle
	}
	return d.Action[:s.controls]
}

func ticksField(world gym.Description, rules gym.Rules) gym.Field {
	return field(world, gym.RoleTicks, 1, float32(rules.MaxInterval), rules.MaxInterval)
}

// readTicks rounds a column of the ticks field, whose lowest value means one tick.
func readTicks(d *gym.Decision, column []float32, f gym.Field) {
	for i, x := range column {
		d.Ticks[i], d.Accuracy[i] = int32(float64(x-f.Low)+1.5), 1
	}
}
