package sense

import "github.com/peekgym/peekgym/gym"

// oldest is where a float32 stops counting.
const oldest = 1 << 24

// skip lets the agent look or miss on each tick: Koseoglu and Ozcelikkale's Scenario B.
// A miss repeats the last sample.
type skip struct {
	exact
	// threshold is the least value of the field that looks.
	threshold float32
}

func newSkip(world gym.Description, rules gym.Rules) (gym.Sensor, error) {
	s := &skip{exact: newExact(world, field(world, gym.RoleLook, -1, 1, 2))}
	if !world.Control.Continuous() {
		s.threshold = 1
	}
	if rules.ShowAge {
		age := gym.Field{Name: "age", High: oldest, Role: gym.RoleAge}
		if !world.Observation.Continuous() {
			age.High = float32(rules.MaxInterval)
		}
		s.sight.Observation, s.sight.Ages = world.Observation.With(age), true
	}
	return s, nil
}

func (s *skip) Decide(d *gym.Decision) {
	accuracy := d.Accuracy
	for i, x := range d.Action[s.controls][:len(accuracy)] {
		// An integer compiles without a branch, and looks are hard to predict.
		looks := 0
		if x >= s.threshold {
			looks = 1
		}
		accuracy[i] = float64(looks)
	}
}
