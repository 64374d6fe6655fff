package sense

import (
	"fmt"

	"github.com/peekgym/peekgym/gym"
)

// plan takes a string of controls that ends in a look: Hansen and Cohen's open-loop class.
type plan struct{ exact }

func newPlan(world gym.Description, rules gym.Rules) (gym.Sensor, error) {
	fields := []gym.Field{ticksField(world, rules)}
	for tick := range rules.MaxInterval {
		for _, f := range world.Control.Fields {
			f.Name = fmt.Sprintf("%s[%d]", f.Name, tick)
			fields = append(fields, f)
		}
	}
	p := &plan{newExact(world)}
	p.sight.Action, p.sight.MultiTick = gym.Space{Kind: world.Control.Kind}.With(fields...), true
	return p, nil
}

func (p *plan) Decide(d *gym.Decision) { readTicks(d, d.Action[0], p.sight.Action.Fields[0]) }

func (p *plan) Control(d *gym.Decision, tick int) [][]float32 {
	return d.Action[1+tick*p.controls:][:p.controls]
}
