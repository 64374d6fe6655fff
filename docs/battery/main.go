// Command battery is peekgym with one more sensing rule and one more agent: each look drains a battery that the sun refills.
package main

import (
	"context"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
)

var catalog = envs.Catalog().WithSensings(gym.Sensing{
	Name: "sun", Modifies: true, Example: gym.Options{"sun": 0.5},
	New: func() gym.SensingRule { return new(battery) },
})

var eager = agents.Agent{
	Name: "eager", Doc: "Sets every field of the action to its highest",
	New: func(*gym.Task) (agents.Trainer, error) { return new(highest), nil },
}

func main() { cli.Main(catalog, eager) }

const capacity = 3

type battery struct {
	Sun float64 `json:"sun,omitzero" doc:"the looks that each decision adds to the battery; 0 for mains power" min:"0" max:"1"`
}

func (b *battery) Fit(f *gym.Fitting) error {
	if b.Sun == 0 {
		return nil
	}
	if !f.Observation.Continuous() || len(f.Sensors) > 1 {
		return gym.Errorf(gym.BadOption, "sun needs a continuous observation and one sensor").In("sun")
	}
	charge := f.Show(gym.Field{Name: "charge", High: capacity, Role: gym.RoleLeft}, capacity)
	f.BeforeTicks(func(d *gym.Decision) {
		for i, left := range d.Kept(charge) {
			if left < d.Accuracy[0][i] {
				d.Accuracy[0][i] = 0
			}
		}
	})
	f.AfterArrival(func(d *gym.Decision) {
		left := d.Kept(charge)
		for i, used := range d.Accuracy[0] {
			left[i] = min(left[i]-used+b.Sun, capacity)
		}
	})
	return nil
}

// highest has no settings, and nothing to learn.
type highest struct{}

func (*highest) Train(context.Context, *agents.Run) (agents.Tensors, error) { return nil, nil }

func (*highest) Policy(task *gym.Task, _ agents.Tensors) (agents.Policy, error) {
	fields := task.Sight.Action.Fields
	act := func(actions, _ []float32) {
		for i := range actions {
			actions[i] = fields[i%len(fields)].High
		}
	}
	return func([]gym.Stream) agents.Actor { return act }, nil
}
