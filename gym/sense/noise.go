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

func (n *noise) Fit(f *gym.Fitting) error {
	fit := n.fitAmounts
	if !f.Observation.Continuous() {
		fit = n.fitNumbered
	}
	if err := fit(f); err != nil {
		return err
	}
	beta := actionField(f, gym.RoleBeta, 0, 1, betaLevels)
	n.field = f.Action.Width()
	n.perUnit = 1 / float64(beta.High)
	f.Action = f.Action.With(beta)
	f.BeforeTicks(n.ask)
	f.Timing = &gym.Timing{Blind: true, Steers: true, Rough: true, Encode: encodeLooks(n.field, 1, 0, beta.High)}
	for level := range betaLevels {
		f.Timing.Accuracies = append(f.Timing.Accuracies, float64(level)/(betaLevels-1))
	}
	return nil
}

func (n *noise) fitAmounts(f *gym.Fitting) (err error) {
	n.variables, err = scaled(f.Description.Visible(), n.Scale)
	if err != nil {
		return err
	}
	f.Description.State = slices.Concat(n.variables, f.Description.State[len(n.variables):])
	f.Observation = n.widen(f.Observation)
	f.AfterTicks(n.blur)
	return nil
}

func (n *noise) fitNumbered(f *gym.Fitting) error {
	n.variables = f.Description.Visible()
	for _, v := range n.variables {
		if v.Count == 0 {
			return gym.Errorf(gym.BadOption,
				"sensing=noise draws a discrete state evenly, and variable %s has no Count of values; try skip, interval or plan", v.Name).In("sensing")
		}
	}
	if n.Scale != nil {
		return gym.Errorf(gym.BadOption,
			"option noise_scale is for a continuous state; a discrete one is drawn evenly with chance beta").In("noise_scale")
	}
	f.AfterTicks(n.scramble)
	return nil
}

// scramble draws alike whatever the accuracy, so that policies on one seed meet the same errors.
func (n *noise) scramble(d *gym.Decision) {
	for i, accuracy := range d.Accuracy[0] {
		wrong := d.Noise[i].Float64() >= accuracy
		for v := range n.variables {
			drawn := int(d.Noise[i].Float64() * float64(n.variables[v].Count))
			if wrong {
				d.Sample[v][i] = float64(drawn)
			}
		}
		d.Arrived[0][i] = true
	}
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
