package pg

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
)

// sampledRows is about how many inputs are kept to find their scale, unless one step has more.
const sampledRows = 4096

// warmUp plays at random, to find the scales of inputs and rewards. It also resets each lane
// at another time, or every rollout would hold the same few ticks of all episodes.
type warmUp struct {
	collector     *collector
	steps, played int
	rows          []float32
	// running is each lane's return so far, and returns holds those of every step.
	running, returns []float64
	mask             []bool
}

func warmUpSteps(task *gym.Task) int { return min(cmp.Or(task.Rules.MaxTicks, 200), 1000) }

func newWarmUp(c *collector) *warmUp {
	steps := warmUpSteps(c.run.Task)
	return &warmUp{
		collector: c, steps: steps, rows: make([]float32, 0, (sampledRows+c.lanes)*c.width),
		running: make([]float64, c.lanes), returns: make([]float64, 0, steps*c.lanes), mask: make([]bool, c.lanes),
	}
}

func warmUpFootprint(task *gym.Task, lanes, width int) int {
	return (sampledRows+lanes)*(4*width+8) + 8*(warmUpSteps(task)+1)*lanes
}

func (w *warmUp) parts() []any { return []any{&w.played, &w.rows, &w.running, &w.returns} }

// advance plays one step.
func (w *warmUp) advance() (finished bool, err error) {
	c := w.collector
	c.policy.Action.Sample(c.actions, &c.run.Random)
	c.rows = c.rows[:0]
	if err := c.step(0); err != nil {
		return false, err
	}
	if w.played%(1+w.steps*c.lanes/sampledRows) == 0 {
		w.rows = append(w.rows, c.current.rows...)
	}
	for lane, d := range c.decisions[:c.lanes] {
		w.running[lane] += d.reward
		w.returns = append(w.returns, w.running[lane])
		w.running[lane] *= d.discount
		w.mask[lane] = lane*w.steps/c.lanes == w.played
	}
	if err := c.restart(w.mask); err != nil {
		return false, err
	}
	w.played++
	if w.played < w.steps {
		return false, nil
	}
	c.policy.Calibrate(w.rows)
	if size := floats.Norm(w.returns, 2) / math.Sqrt(float64(len(w.returns))); size > 0 {
		c.rewardScale = 1 / size
	}
	w.rows, w.returns = nil, nil
	return true, nil
}
