package tabular

import "github.com/peekgym/peekgym/gym"

// Add appends a reading to the row that is being written. One of chance 0 is left out.
func (r *Readings) Add(reading int, chance float64) {
	if chance > 0 {
		r.Reading = append(r.Reading, int32(reading))
		r.Chance = append(r.Chance, chance)
	}
}

// EndRow ends the row that is being written.
func (r *Readings) EndRow() {
	if len(r.First) == 0 {
		r.First = append(r.First, 0)
	}
	r.First = append(r.First, int32(len(r.Reading)))
}

// exactReadings shows each of some states as itself.
func exactReadings(states []string) *Readings {
	r := &Readings{Names: states}
	for state := range states {
		r.Add(state, 1)
		r.EndRow()
	}
	return r
}

// repeated returns the rows so many times over: once for each regime.
func (r *Readings) repeated(times int) *Readings {
	if times == 1 {
		return r
	}
	all := &Readings{Names: r.Names}
	for range times {
		for row := range len(r.First) - 1 {
			for k := r.First[row]; k < r.First[row+1]; k++ {
				all.Add(int(r.Reading[k]), r.Chance[k])
			}
			all.EndRow()
		}
	}
	return all
}

// draw takes one number from the stream, whatever the row.
func (r *Readings) draw(row int, random *gym.Stream) int32 {
	u := random.Float64()
	last := r.First[row+1] - 1
	for k := r.First[row]; k < last; k++ {
		u -= r.Chance[k]
		if u < 0 {
			return r.Reading[k]
		}
	}
	return r.Reading[last]
}
