package gym

import (
	"reflect"
	"slices"

	"github.com/peekgym/peekgym/internal/settings"
)

// listedRule is a line of the catalog, with its options as they were given.
type listedRule struct {
	Sensing
	rule SensingRule
}

// sensingNames lists the choices of the option sensing.
func (t *Task) sensingNames() (names []string) {
	for _, listed := range t.listed {
		if !listed.Modifies {
			names = append(names, listed.Name)
		}
	}
	return names
}

func (t *Task) newFitting() *Fitting {
	controls := t.Description.Control.Width()
	whole := Sensor{Price: 1}
	for v := range t.Description.Visible() {
		whole.Variables = append(whole.Variables, v)
	}
	return &Fitting{
		Sight:       Sight{Action: t.Description.Control, Observation: t.Description.Observation, Sensors: []Sensor{whole}},
		Description: t.Description, Rules: &t.Rules, Given: t.Given,
		Control: func(d *Decision, _ int) [][]float32 { return d.Action[:controls] },
	}
}

// fitSensing fits the chosen sensing, and then each modifier.
func (t *Task) fitSensing() error {
	chosen, err := t.chosenRule()
	if err != nil {
		return err
	}
	f := t.newFitting()
	if err := chosen.Fit(f); err != nil {
		return err
	}
	if t.Rules.FeeTiming == "start" && !f.MultiTick && !f.Direct {
		return Errorf(BadOption, "fee_timing=start needs a decision that always ends in a look, which sensing=%s does not have",
			t.Rules.Sensing).In("fee_timing")
	}
	for _, listed := range t.listed {
		if !listed.Modifies {
			continue
		}
		if err := t.fitModifier(f, listed); err != nil {
			return err
		}
	}
	if len(f.afterTicks) > 0 || len(f.afterArrival) > 0 || len(f.kept) > 0 || len(t.interfering) > 0 {
		f.Direct = false
	}
	t.sensing = f
	t.Description = f.Description
	t.Sight = f.Sight
	t.alwaysSeen = f.uncovered(len(f.Sampled()))
	return f.checkNames()
}

// chosenRule also refuses the options of the other sensings, which would go unread.
func (t *Task) chosenRule() (chosen SensingRule, err error) {
	if !slices.Contains(t.sensingNames(), t.Rules.Sensing) {
		return nil, Errorf(BadOption, "%s", settings.Unknown("sensing", t.Rules.Sensing, t.sensingNames())).In("sensing")
	}
	for _, listed := range t.listed {
		if listed.Modifies {
			continue
		}
		if listed.Name == t.Rules.Sensing {
			chosen = listed.rule
			continue
		}
		usual := settings.Describe(listed.New())
		for i, option := range settings.Describe(listed.rule) {
			if !reflect.DeepEqual(option.Value, usual[i].Value) {
				return nil, Errorf(BadOption, "option %s is for sensing=%s, not %s", option.Name, listed.Name, t.Rules.Sensing).In(option.Name)
			}
		}
	}
	return chosen, nil
}

// fitModifier notes a modifier that comes between an action and its sample. No agent may plan as if it were not there.
func (t *Task) fitModifier(f *Fitting, listed listedRule) error {
	reach := func() int { return len(f.beforeTicks) + len(f.afterTicks) + f.Action.Width() }
	before := reach()
	if err := listed.rule.Fit(f); err != nil {
		return err
	}
	if reach() != before {
		t.interfering = append(t.interfering, listed)
	}
	return nil
}

// checkNames refuses sensors and columns that could not be told apart.
func (f *Fitting) checkNames() error {
	if len(f.Sensors) == 0 || len(f.Sensors) > 1 && !f.Named() {
		return Errorf(BadOption, "a sensing needs one sensor, or several with names").In("sensing")
	}
	var names []string
	for _, stream := range f.streams {
		names = append(names, stream.name)
	}
	for _, column := range f.kept {
		names = append(names, column.Name)
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return Errorf(BadOption, "two sensing rules keep a column named %q; rename one", name)
		}
	}
	return nil
}
