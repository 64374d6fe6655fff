package belief

import (
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym/tabular"
)

// addStaleEffects is for an agent that cannot tell a lost look from one that repeats the last sample.
// The samples that it is shown are then part of the state, so each effect needs a table of its own.
func (t *translation) addStaleEffects() error {
	type whole struct {
		state  int
		sample int32
	}
	var wholes []whole
	numbers := map[whole]int32{}
	number := func(w whole) int32 {
		if _, known := numbers[w]; !known {
			numbers[w] = int32(len(wholes))
			wholes = append(wholes, w)
		}
		return numbers[w]
	}
	var starts []float64
	for state, chance := range t.starts {
		if chance > 0 {
			number(whole{state, t.word(t.atReset(state))})
			starts = append(starts, chance)
		}
	}
	tables, entries := make([]tabular.Table, len(t.firstActs)), 0
	sample := make([]int32, t.sources())
	for i := 0; i < len(wholes); i++ {
		from := wholes[i]
		for effect, a := range t.firstActs {
			own, plain := &tables[effect], &t.model.Tables[t.model.Effects[effect].Control]
			own.First = append(own.First, int32(len(own.Next)))
			own.Reward = append(own.Reward, plain.Reward[from.state])
			for k := plain.First[from.state]; k < plain.First[from.state+1]; k++ {
				if plain.Ends != nil && plain.Ends[k] {
					continue
				}
				next := int(plain.Next[k])
				t.eachReading(a, next, func(reading []int32, chance float64) {
					copy(sample, t.readings[from.sample])
					for source, shows := range reading {
						if shows != none {
							sample[source] = shows
						}
					}
					own.Next = append(own.Next, number(whole{next, t.word(sample)}))
					own.Chance = append(own.Chance, plain.Chance[k]*chance)
					entries++
				})
			}
		}
		if entries > mostEntries/4 {
			return tooManyEntries("states and the samples that a lost look may leave")
		}
	}
	samples := t.tabulate(len(wholes), func(i int, add func([]int32, float64)) { add(t.readings[wholes[i].sample], 1) })
	for effect := range tables {
		tables[effect].First = append(tables[effect].First, int32(len(tables[effect].Next)))
		t.model.Effects[effect] = pomdp.Effect{Control: effect, Readings: samples}
	}
	t.model.Tables, t.model.AtReset = tables, samples
	t.model.Starts = make([]float64, len(wholes))
	copy(t.model.Starts, starts)
	return nil
}
