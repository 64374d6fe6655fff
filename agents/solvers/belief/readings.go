package belief

import (
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/vec"
)

// vocabulary numbers readings. Each has an entry for every source: what it showed, or none.
type vocabulary struct {
	readings [][]int32
	known    map[string]int32
}

func newVocabulary() *vocabulary { return &vocabulary{known: map[string]int32{}} }

func (v *vocabulary) word(reading []int32) int32 {
	number, known := v.known[string(vec.Bytes(reading))]
	if !known {
		number = int32(len(v.readings))
		v.known[string(vec.Bytes(reading))] = number
		v.readings = append(v.readings, slices.Clone(reading))
	}
	return number
}

// effect is a stretch, and the accuracies that it is given.
type effect struct {
	stretch
	given string
}

func (t *translation) effect(a act) int {
	key := effect{a.stretch, string(vec.Bytes(a.given))}
	number, known := t.effects[key]
	if !known {
		number = len(t.effects)
		t.effects[key] = number
		t.model.Effects = append(t.model.Effects, pomdp.Effect{Control: t.table(a.stretch)})
		t.firstActs = append(t.firstActs, a)
	}
	return number
}

// possibility is something that a source may show.
type possibility struct {
	shows  int32
	chance float64
}

func possibilities(r *tabular.Readings, row int, factor float64) (all []possibility) {
	for k := r.First[row]; k < r.First[row+1]; k++ {
		all = append(all, possibility{r.Reading[k], factor * r.Chance[k]})
	}
	return all
}

// hears reports whether a source gives anything after an act.
func (q *question) hears(a act, source int) bool {
	if q.Signal != nil {
		return !q.deaf
	}
	return a.given[source] > 0 || q.looking.Rough
}

// shows lists what a source may give in a state, after an act.
func (q *question) shows(a act, source, state int) []possibility {
	if !q.hears(a, source) {
		return []possibility{{none, 1}}
	}
	if q.Signal != nil {
		return possibilities(q.Signal, a.control*len(q.Model.States)+state, 1)
	}
	accuracy, readings := a.given[source], q.Gauges[source].Readings
	arrives := 1.0
	if accuracy > 0 {
		arrives -= q.looking.Loss
	}
	all := possibilities(readings, state, arrives*accuracy)
	if accuracy < 1 {
		exact := all
		all = nil
		for shows := range int32(len(readings.Names)) {
			all = append(all, possibility{shows, arrives * (1 - accuracy) / float64(len(readings.Names))})
		}
		for _, p := range exact {
			all[p.shows].chance += p.chance
		}
	}
	return append(all, possibility{none, 1 - arrives})
}

// eachReading visits what all the sources may give together.
func (q *question) eachReading(a act, state int, visit func(reading []int32, chance float64)) {
	reading := make([]int32, q.sources())
	var choose func(source int, chance float64)
	choose = func(source int, chance float64) {
		if source == len(reading) {
			visit(reading, chance)
			return
		}
		for _, p := range q.shows(a, source, state) {
			if p.chance > 0 {
				reading[source] = p.shows
				choose(source+1, chance*p.chance)
			}
		}
	}
	choose(0, 1)
}

// atReset is the reading with which an episode begins.
func (q *question) atReset(state int) []int32 {
	if q.SeenAtReset {
		return []int32{int32(q.shown(state))}
	}
	return slices.Repeat([]int32{none}, q.sources())
}

// checkEntries bounds the tables of readings, before any is made.
func (t *translation) checkEntries() error {
	entries := 0.0
	for _, a := range t.firstActs {
		for state := range t.starts {
			joint := 1.0
			for source := range t.sources() {
				joint *= float64(len(slices.DeleteFunc(t.shows(a, source, state), func(p possibility) bool { return p.chance == 0 })))
			}
			if entries += joint; entries > mostEntries {
				return tooManyEntries("states, actions and readings")
			}
		}
	}
	return nil
}

func tooManyEntries(what string) error {
	return gym.Errorf(dp.TooLarge, "the %s make tables of over %d entries, the belief solver's limit", what, mostEntries)
}

// tabulate makes a row for each state.
func (v *vocabulary) tabulate(states int, row func(state int, add func(reading []int32, chance float64))) *tabular.Readings {
	r := &tabular.Readings{First: make([]int32, 1, states+1)}
	for state := range states {
		row(state, func(reading []int32, chance float64) {
			r.Reading = append(r.Reading, v.word(reading))
			r.Chance = append(r.Chance, chance)
		})
		r.First = append(r.First, int32(len(r.Reading)))
	}
	return r
}

// addEffects gives the model its tables.
func (t *translation) addEffects() error {
	if err := t.checkEntries(); err != nil {
		return err
	}
	if t.hidesLosses() {
		return t.addStaleEffects()
	}
	states := len(t.starts)
	t.model.Starts = t.starts
	t.model.AtReset = t.tabulate(states, func(state int, add func([]int32, float64)) { add(t.atReset(state), 1) })
	shared := map[string]*tabular.Readings{}
	for number, a := range t.firstActs {
		key := fmt.Sprint(a.given)
		if shared[key] == nil || t.Signal != nil {
			shared[key] = t.tabulate(states, func(state int, add func([]int32, float64)) { t.eachReading(a, state, add) })
		}
		t.model.Effects[number].Readings = shared[key]
	}
	return nil
}
