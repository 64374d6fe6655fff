package sense

import (
	"slices"

	"github.com/peekgym/peekgym/gym"
)

const betaLevels = 5

// noise lets the agent choose each look's error, beta: Koseoglu and Ozcelikkale's Scenario A.
type noise struct {
	exact
	variables []gym.Variable
	// perUnit turns the action's field into beta.
	perUnit float64
}

func newNoise(world gym.Description, _ gym.Rules) (gym.Sensor, error) {
	if !world.Observation.Continuous() {
		return nil, gym.Errorf(gym.BadOption,
			"sensing=noise needs a continuous state, and this task's is discrete; try skip, interval or plan").In("sensing")
	}
	if !slices.ContainsFunc(world.State, func(v gym.Variable) bool { return v.Noise > 0 }) {
		return nil, gym.Errorf(gym.BadOption, "sensing=noise needs dynamics that declare a noise scale").In("sensing")
	}
	beta := field(world, gym.RoleBeta, 0, 1, betaLevels)
	n := &noise{newExact(world, beta), world.State, 1 / float64(beta.High)}
	n.sight.Observation = world.Observation.With()
	for _, v := range world.State {
		for i := range n.sight.Observation.Fields {
			if f := &n.sight.Observation.Fields[i]; f.Name == v.Name {
				f.Low, f.High = float32(float64(f.Low)-v.Noise), float32(float64(f.High)+v.Noise)
			}
		}
	}
	return n, nil
}

func (n *noise) Decide(d *gym.Decision) {
	accuracy := d.Accuracy
	for i, level := range d.Action[n.controls][:len(accuracy)] {
		accuracy[i] = 1 - float64(float64(level)*n.perUnit)
	}
}

// Sense is the paper's equations 4 and 5.
func (n *noise) Sense(d *gym.Decision, truth, seen gym.State) {
	level := d.Action[n.controls]
	for v, variable := range n.variables {
		x, sample, streams := truth[v][:len(level)], seen[v][:len(level)], d.Noise[:len(level)]
		scale := variable.Noise * n.perUnit
		for i := range level {
			sample[i] = x[i] + float64(scale*float64(level[i])*streams[i].Signed())
		}
	}
}
