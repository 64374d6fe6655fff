package sense

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// mostCounted is where a float32 stops counting.
const mostCounted = 1 << 24

// ages tells an agent that may miss how old each sensor's sample is.
type ages struct {
	Show bool `json:"show_age" doc:"under skip and select, append the ticks since each sample was taken"`
}

func newAges() gym.SensingRule { return &ages{Show: true} }

func (a *ages) Fit(f *gym.Fitting) error {
	if !a.Show || !f.Action.Has(gym.RoleLook) {
		return nil
	}
	age := gym.Field{Name: "age", High: mostCounted, Role: gym.RoleAge}
	if !f.Observation.Continuous() {
		age.High = float32(f.Rules.MaxInterval)
	}
	var slots []gym.Slot
	for _, sensor := range f.Sensors {
		slots = append(slots, f.Show(forSensor(age, sensor), 0))
	}
	oldest := float64(age.High)
	f.AfterArrival(func(d *gym.Decision) {
		// A later rule may add to the delay, so it is read here.
		onArrival := min(float64(f.Delay), oldest)
		for s, slot := range slots {
			vec.Age(d.Kept(slot), d.Arrived[s], onArrival, oldest)
		}
	})
	return nil
}
