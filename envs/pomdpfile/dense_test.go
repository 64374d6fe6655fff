package pomdpfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// dense writes random entries to a text, and applies each in full to plain arrays, as the format defines it.
type dense struct {
	random                        *rand.Rand
	text                          strings.Builder
	states, actions, observations int
	start                         []float64
	moves, signals                [3][4][4]float64
	rewards                       [3][4][4][4]float64
}

func randomFile(seed uint64) *dense {
	random := rand.New(rand.NewPCG(seed, 0))
	d := &dense{random: random, states: 1 + random.IntN(4), actions: 1 + random.IntN(3), observations: 1 + random.IntN(4)}
	for i, count := range []int{d.states, d.actions, d.observations} {
		d.write([]string{"states:", "actions:", "observations:"}[i])
		for name := range count {
			d.write(fmt.Sprint("n", name))
		}
	}
	d.write("start:")
	d.start = d.distribution(d.states)
	d.write("T: * identity O: * : * : 0 1")
	for action := range d.actions {
		for state := range d.states {
			d.moves[action][state][state] = 1
			d.signals[action][state][0] = 1
		}
	}
	for range random.IntN(8) {
		d.chances("T", &d.moves, d.states)
		d.chances("O", &d.signals, d.observations)
		d.reward()
	}
	return d
}

func (d *dense) write(words ...any) {
	for _, w := range words {
		fmt.Fprint(&d.text, w, []string{" ", "\n", " # 1 T:\n"}[d.random.IntN(3)])
	}
}

// pick writes a star, a name or a number, and returns what it covers.
func (d *dense) pick(count int) []int {
	i := d.random.IntN(count)
	switch d.random.IntN(3) {
	case 0:
		d.write(":", i)
	case 1:
		d.write(":", fmt.Sprint("n", i))
	default:
		d.write(":", "*")
		return upTo(count)
	}
	return []int{i}
}

func upTo(count int) []int { return []int{0, 1, 2, 3}[:count] }

func (d *dense) distribution(count int) []float64 {
	row := make([]float64, count)
	for range 4 {
		row[d.random.IntN(count)] += 0.25
	}
	for _, p := range row {
		d.write(p)
	}
	return row
}

func (d *dense) chances(keyword string, table *[3][4][4]float64, columns int) {
	set := func(actions, states []int, chance func(state, column int) float64) {
		for _, action := range actions {
			for _, state := range states {
				for column := range columns {
					table[action][state][column] = chance(state, column)
				}
			}
		}
	}
	if d.random.IntN(2) == 0 {
		d.singleChances(keyword, table, columns)
		return
	}
	d.write(keyword)
	actions, states := d.pick(d.actions), upTo(d.states)
	matrix := d.random.IntN(2) == 0
	if !matrix {
		states = d.pick(d.states)
	}
	switch form := d.random.IntN(5); {
	case form == 0:
		d.write("uniform")
		set(actions, states, func(int, int) float64 { return 1 / float64(columns) })
	case form == 1 && keyword == "T":
		d.write("reset")
		set(actions, states, func(_, next int) float64 { return d.start[next] })
	case form == 2 && columns == d.states:
		d.write("identity")
		set(actions, states, func(state, column int) float64 { return map[int]float64{state: 1}[column] })
	case matrix:
		for _, state := range states {
			row := d.distribution(columns)
			set(actions, []int{state}, func(_, column int) float64 { return row[column] })
		}
	default:
		row := d.distribution(columns)
		set(actions, states, func(_, column int) float64 { return row[column] })
	}
}

// singleChances sets one chance, and then mends the rows that it covers with one more entry each.
func (d *dense) singleChances(keyword string, table *[3][4][4]float64, columns int) {
	d.write(keyword)
	actions, states, cleared := d.pick(d.actions), d.pick(d.states), d.pick(columns)
	d.write(0)
	for _, action := range actions {
		for _, state := range states {
			row := table[action][state][:columns]
			lost := 0.0
			for _, column := range cleared {
				lost += row[column]
				row[column] = 0
			}
			if lost > 0 {
				column := d.random.IntN(columns)
				row[column] += lost
				d.write(keyword, ":", action, ":", state, ":", column, row[column])
			}
		}
	}
}

func (d *dense) reward() {
	d.write("R")
	actions, states := d.pick(d.actions), d.pick(d.states)
	set := func(nexts, observations []int) {
		value := float64(d.random.IntN(19) - 9)
		d.write(value)
		for _, action := range actions {
			for _, state := range states {
				for _, next := range nexts {
					for _, observation := range observations {
						d.rewards[action][state][next][observation] = value
					}
				}
			}
		}
	}
	setRow := func(nexts []int) {
		for observation := range d.observations {
			set(nexts, []int{observation})
		}
	}
	switch d.random.IntN(4) {
	case 0:
		for next := range d.states {
			setRow([]int{next})
		}
	case 1:
		setRow(d.pick(d.states))
	default:
		set(d.pick(d.states), d.pick(d.observations))
	}
}

func TestRandomFilesMeanWhatDenseArraysDo(t *testing.T) {
	for seed := range uint64(500) {
		want := randomFile(seed)
		text := want.text.String()
		task := parse(t, text)
		require.Equal(t, want.start, task.Model.Starts, text)
		for action := range want.actions {
			for state := range want.states {
				var moves, signals [4]float64
				for _, o := range task.Model.Outcomes(state, action) {
					moves[o.Next] += o.Probability
					mean := 0.0
					for observation, p := range want.signals[action][o.Next] {
						mean += p * want.rewards[action][state][o.Next][observation]
					}
					require.InDelta(t, mean, o.Reward, 1e-12, text)
				}
				row := action*want.states + state
				for k := task.Signal.First[row]; k < task.Signal.First[row+1]; k++ {
					signals[task.Signal.Reading[k]] += task.Signal.Chance[k]
				}
				require.InDeltaSlice(t, want.moves[action][state][:], moves[:], 1e-12, text)
				require.InDeltaSlice(t, want.signals[action][state][:], signals[:], 1e-12, text)
			}
		}
	}
}
