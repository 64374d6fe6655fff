package sense

import (
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

const betaLevels = 5

// noise lets the agent choose each look's error, beta: Koseoglu and Ozcelikkale's Scenario A.
type noise struct {
	Scale any `json:"noise_scale,omitzero" doc:"under noise, the largest error: one number, one for each variable, or {name: number}"`

	variables []gym.Variable
	// field is beta's place in the action, and perUnit turns its value into beta.
	field   int
	perUnit float64
}

func (n *noise) Fit(f *gym.Fitting) (err error) {
	if !f.Observation.Continuous() {
		return gym.Errorf(gym.BadOption,
			"sensing=noise needs a continuous state, and this task's is discrete; try skip, interval or plan").In("sensing")
	}
	n.variables, err = scaled(f.Description.State, n.Scale)
	if err != nil {
		return err
	}
	f.Description.State = n.variables
	beta := actionField(f, gym.RoleBeta, 0, 1, betaLevels)
	n.field = f.Action.Width()
	n.perUnit = 1 / float64(beta.High)
	f.Action = f.Action.With(beta)
	f.Observation = n.widen(f.Observation)
	f.BeforeTicks(n.ask)
	f.AfterTicks(n.blur)
	f.Timing = &gym.Timing{Blind: true, Steers: true, Rough: true, Encode: encodeLook(n.field, 0, beta.High)}
	return nil
}

// widen makes room in each field that bears a variable's name for that variable's noise.
func (n *noise) widen(space gym.Space) gym.Space {
	space.Fields = slices.Clone(space.Fields)
	scales := map[string]float64{}
	for _, v := range n.variables {
		scales[v.Name] = v.Noise
	}
	for i := range space.Fields {
		field := &space.Fields[i]
		field.Low = float32(float64(field.Low) - scales[field.Name])
		field.High = float32(float64(field.High) + scales[field.Name])
	}
	return space
}

func (n *noise) ask(d *gym.Decision) {
	accuracy := d.Accuracy[0]
	for i, level := range d.Action[n.field][:len(accuracy)] {
		accuracy[i] = 1 - float64(float64(level)*n.perUnit)
	}
}

// blur is the paper's equations 4 and 5. Even a look that buys no accuracy gives a sample.
func (n *noise) blur(d *gym.Decision) {
	accuracy := d.Accuracy[0]
	betas, arrived := d.Scratch[:len(accuracy)], d.Arrived[0][:len(accuracy)]
	for i, level := range d.Action[n.field][:len(accuracy)] {
		beta := float64(float64(level) * n.perUnit)
		if accuracy[i] != 1-beta {
			// Another rule gave less than was asked for.
			beta = 1 - accuracy[i]
		}
		betas[i] = beta
		arrived[i] = true
	}
	for v := range n.variables {
		vec.Jitter(d.Sample[v], betas, d.Noise, n.variables[v].Noise)
	}
}
