package pg

import (
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/vec"
)

// counts is transitions among numbered states. Its estimates are beliefs.
type counts struct {
	states, controls int
	// Both are by control, state and next state. chances is what the policy plays by, and changes only between rollouts.
	seen    []float64
	chances []float32
	// tried is by control and state. It also counts the ticks that ended an episode.
	tried []float64
}

func newCounts(states, controls int) *counts {
	size := controls * states * states
	c := &counts{states, controls, make([]float64, size), make([]float32, size), make([]float64, controls*states)}
	c.fit(1)
	return c
}

func (c *counts) record(before, control, after []float32) {
	row := int(control[0])*c.states + slices.Index(before, 1)
	c.tried[row]++
	if after != nil {
		c.seen[row*c.states+slices.Index(after, 1)]++
	}
}

// fit takes a state to stay as it is under a control that was never seen there.
func (c *counts) fit(float64) {
	for row := range c.controls * c.states {
		seen, chances := c.seen[row*c.states:][:c.states], c.chances[row*c.states:][:c.states]
		total := c.tried[row]
		for next, count := range seen {
			chances[next] = float32(count / max(total, 1))
		}
		if total == 0 {
			chances[row%c.states] = 1
		}
	}
}

func (c *counts) forecaster(int) func(estimates, controls [][]float32) {
	next := make([]float32, c.states)
	return func(estimates, controls [][]float32) {
		for lane, belief := range estimates {
			clear(next)
			for state, mass := range belief {
				if mass > 1e-6 {
					vec.AddScaled(next, mass, c.chances[(int(controls[lane][0])*c.states+state)*c.states:][:c.states])
				}
			}
			copy(belief, next)
			normalise(belief)
		}
	}
}

// normalise conditions a belief on the episode's going on. One that was sure of an ending becomes even.
func normalise(belief []float32) {
	var total float32
	for _, mass := range belief {
		total += mass
	}
	for state, mass := range belief {
		if total > 1e-6 {
			belief[state] = mass / total
		} else {
			belief[state] = 1 / float32(len(belief))
		}
	}
}

// correct is Bayes' rule for a sample that is an even draw with the chance beta.
func (c *counts) correct(belief, sample []float32, beta, _ float32) float32 {
	for state := range belief {
		belief[state] *= (1-beta)*sample[state] + beta/float32(c.states)
	}
	normalise(belief)
	return beta
}

func (c *counts) footprint() int { return footprint.Of(c) }

func (c *counts) parts() []any { return []any{&c.seen, &c.chances, &c.tried} }

const countsName = "predictor.chances"

func (c *counts) save(tensors agents.Tensors) {
	tensors[countsName] = agents.Tensor{Shape: []int{c.controls, c.states, c.states}, Values: slices.Clone(c.chances)}
}

func (c *counts) restore(tensors agents.Tensors) (err error) {
	c.chances, err = tensors.Take(countsName, c.controls, c.states, c.states)
	return err
}
