package vec

import "math"

// RaceLanes is how many contests a Race holds.
const RaceLanes = 128

// Race finds, in each lane, the best and the second best of some entries that come in turn. Of equal ones the first leads.
type Race struct {
	// Entries is for the caller to fill. They must not be NaN.
	Entries, Best, Second [RaceLanes]float64
	// Leaders has the numbers of the best.
	Leaders [RaceLanes]float64
}

// Begin forgets all earlier entries.
func (r *Race) Begin() {
	for i := range RaceLanes {
		r.Best[i], r.Second[i], r.Leaders[i] = math.Inf(-1), math.Inf(-1), 0
	}
}

// Run compares the entries, which have the given number, with those before.
func (r *Race) Run(number int) {
	if !accelerated {
		r.runTwin(number)
		return
	}
	raceAVX2(&r.Best[0], &r.Second[0], &r.Leaders[0], &r.Entries[0], RaceLanes, float64(number))
}

func (r *Race) runTwin(number int) {
	for i, x := range r.Entries {
		if x > r.Best[i] {
			r.Second[i] = r.Best[i]
			r.Best[i] = x
			r.Leaders[i] = float64(number)
		} else if x > r.Second[i] {
			r.Second[i] = x
		}
	}
}
