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
	// costs turns the sign of every entry.
	costs bool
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

// Reward implements tabular.SignalRewards. It returns the value of the last entry that covers a tick, or 0.
func (r *rewards) Reward(state, action, next, observation int) float64 {
	key := rewardKey{int32(action), int32(state), int32(next), int32(observation)}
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
	if r.costs && last.value != 0 {
		return -last.value
	}
	return last.value
}

// expected is the mean of Reward over the observations that may come with next, and reports whether they differ in it.
func (r *rewards) expected(state, action, next int, observations []int32, chances []float64) (mean float64, varies bool) {
	first := r.Reward(state, action, next, int(observations[0]))
	if r.observationLine == 0 {
		return first, false
	}
	for k, observation := range observations {
		value := r.Reward(state, action, next, int(observation))
		mean += chances[k] * value
		varies = varies || value != first
	}
	if !varies {
		// The sum would be off in its last digit.
		return first, false
	}
	return mean, true
}
