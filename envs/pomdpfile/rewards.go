package pomdpfile

import "slices"

// rewardKey is an action, a state, the next state and an observation. Any of them may be every.
type rewardKey [4]int32

const (
	nextPlace        = 2
	observationPlace = 3
)

// rewards holds the entries of R. A reward is looked up only for what can happen, so they are never written out.
type rewards struct {
	entries map[rewardKey]reward
	clock   int
	// masks has a key for each placing of wildcards that the file uses, with 0 in its other places.
	masks []rewardKey
	// observationLine is that of the first entry to name an observation, or 0.
	observationLine int
}

type reward struct {
	value float64
	time  int
}

func (r *rewards) set(key rewardKey, value float64, line int) {
	if r.entries == nil {
		r.entries = map[rewardKey]reward{}
	}
	r.clock++
	r.entries[key] = reward{value, r.clock}
	var mask rewardKey
	for place, index := range key {
		mask[place] = min(index, 0)
	}
	if !slices.Contains(r.masks, mask) {
		r.masks = append(r.masks, mask)
	}
	if key[observationPlace] != every && r.observationLine == 0 {
		r.observationLine = line
	}
}

// at returns the value of the last entry that covers a key, or 0.
func (r *rewards) at(key rewardKey) float64 {
	var last reward
	for _, masked := range r.masks {
		for place := range masked {
			if masked[place] != every {
				masked[place] = key[place]
			}
		}
		if found := r.entries[masked]; found.time > last.time {
			last = found
		}
	}
	return last.value
}
