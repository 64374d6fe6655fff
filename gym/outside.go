package gym

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// OutsideID is the id of every task whose [World] runs outside peekgym. Its option world holds an [Outline].
const OutsideID = "Wrapped"

// Outline describes such a world. Its state is its observation.
type Outline struct {
	Name        string `json:"name"`
	Control     Space  `json:"control"`
	Observation Space  `json:"observation"`
	// MaxTicks is its own time limit, if that is known.
	MaxTicks int `json:"max_ticks,omitempty"`
	// Parts, if given, names for each field the part of the observation that it belongs to.
	Parts []string `json:"parts,omitempty"`
	// Labels lists the fields whose values are names and not amounts.
	// Handles are those that stand for something too large to send, which the client keeps.
	Labels  []int `json:"labels,omitempty"`
	Handles []int `json:"handles,omitempty"`
	// Form is the client's own note of how its observations become rows. Policy files keep it.
	Form json.RawMessage `json:"form,omitempty"`
}

type outside struct {
	World *Outline `json:"world" doc:"the outline of an environment that runs in the client"`
}

var outsideEntry = Entry{
	ID: OutsideID, Doc: "An environment that runs in the client",
	// Its ticks take a thousand times as long as ours, and its rewards may be too rare to find blind.
	Tuning: []Tuning{
		{Agents: []string{"ppo", "trpo"}, Settings: Options{"steps": 1_000_000, "lanes": 32, "batch": 2048, "price_ramp": 0.25}},
		{Agents: []string{"qlearn"}, Settings: Options{"steps": 3_000_000}},
		{Agents: []string{"model"}, Settings: Options{"steps": 1_000_000}},
	},
}

func (o *outside) Title() string { return o.World.Name }

// Outline returns that of a task whose world is outside, or else nil.
func (t *Task) Outline() *Outline {
	if config, ok := t.config.(*outside); ok {
		return config.World
	}
	return nil
}

func (c Catalog) outsideTask(options Options) (*Task, error) {
	config := new(outside)
	t := &Task{Entry: outsideEntry, config: config}
	if err := t.readOptions(options, c.Sensings); err != nil {
		return nil, err
	}
	if config.World == nil {
		return nil, Errorf(BadOption, "%s is the id of an environment that Python has wrapped; see peekgym.wrap", OutsideID).In("world")
	}
	if err := config.World.check(); err != nil {
		return nil, Errorf(BadOption, "option world: %v", err).In("world")
	}
	return t, t.build(config.World.describe())
}

func (o *Outline) check() error {
	const mostFields, mostControls = 1 << 15, 1 << 10
	if err := cmp.Or(checkSpace("observation", o.Observation, mostFields), checkSpace("control", o.Control, mostControls)); err != nil {
		return err
	}
	noField := func(field int) bool { return field < 0 || field >= o.Observation.Width() }
	switch {
	case o.MaxTicks < 0:
		return errors.New("max_ticks must not be negative")
	case o.Parts != nil && len(o.Parts) != o.Observation.Width():
		return errors.New("parts must have an entry for each field")
	case slices.ContainsFunc(slices.Concat(o.Labels, o.Handles), noField):
		return errors.New("labels and handles must be fields of the observation")
	}
	return nil
}

func checkSpace(name string, s Space, most int) error {
	const mostValues = 1 << 24
	if s.Width() < 1 || s.Width() > most {
		return fmt.Errorf("the %s must have from 1 to %d numbers, not %d", name, most, s.Width())
	}
	if s.Kind != Box && s.Kind != MultiDiscrete && (s.Kind != Discrete || s.Width() > 1) {
		return fmt.Errorf("the %s must be a box, a multi_discrete, or a discrete of one field", name)
	}
	for _, f := range s.Fields {
		counts := f.Low == 0 && f.High < mostValues && f.High == float32(int(f.High))
		if f.Low > f.High || f.Role != "" || !s.Continuous() && !counts {
			return fmt.Errorf("field %.40q of the %s needs ordered bounds and no role; if discrete, it counts from 0 to below %d", f.Name, name, mostValues)
		}
	}
	return nil
}

func (o *Outline) describe() Description {
	d := Description{Control: o.Control, Observation: o.Observation, MaxTicks: o.MaxTicks}
	for i, f := range o.Observation.Fields {
		v := Variable{Name: f.Name, Noise: usualNoise(f)}
		if !o.Observation.Continuous() {
			v.Count = f.Count()
		}
		if o.Parts != nil {
			v.Part = o.Parts[i]
		}
		d.State = append(d.State, v)
	}
	for _, i := range slices.Concat(o.Labels, o.Handles) {
		d.State[i].Label = true
	}
	return d
}

// usualNoise is a tenth of a field's range, as the pendulum's speed has. Spaces often say "no bound" with the largest float.
func usualNoise(f Field) float64 {
	width := float64(f.High) - float64(f.Low)
	if width > 1e30 {
		return math.Inf(1)
	}
	return width / 10
}

// observe fills a column for each field of the observation, from a sample.
func (t *Task) observe(dst [][]float64, state State) {
	if t.Dynamics != nil && t.Sight.Readings == nil {
		t.Dynamics.Observe(dst, state)
		return
	}
	copyColumns(dst, state)
}
