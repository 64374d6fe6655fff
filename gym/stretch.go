package gym

import (
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// stretch is the scratch block for decisions of several ticks. The lanes that still
// have ticks to run stay packed at its front, so time follows the ticks actually run.
type stretch struct {
	*Block
	// For each packed lane: its place in the worker's block, the ticks
	// that it may run, and its discounted task reward so far.
	lane, budget []int32
	earned       []float64
	// leaving marks the lanes whose budget is spent; left lists those and the terminated.
	leaving []bool
	left    []int
	// latest is the reward of the latest tick, by place in the worker's block. Only filming keeps it.
	latest []float64
}

func newStretch(world Description, n int) *stretch {
	return &stretch{
		Block: NewBlock(world, n), lane: make([]int32, n), budget: make([]int32, n), earned: make([]float64, n),
		leaving: make([]bool, n), left: make([]int, 0, n), latest: make([]float64, n),
	}
}

// elapsed is the time that a decision has taken, plain and discounted.
type elapsed struct {
	ticks int32
	// weight is the discount of the latest tick, and total the sum of all ticks' weights.
	weight, total float64
}

// runStretch runs each lane until its look, its time limit or its end.
func (w *worker) runStretch() {
	s, n := w.stretch, w.to-w.from
	s.Resize(n)
	for v, column := range w.truth.State {
		copy(s.State[v], column)
	}
	copy(s.Noise, w.worldNoise[w.from:w.to])
	clear(s.earned)
	last := limit(w.spec.Rules.MaxTicks)
	for i, asked := range w.decision.Ticks {
		s.lane[i], s.budget[i] = int32(i), int32(min(int64(asked), last-w.ticks[w.from+i]))
	}

	for now := (elapsed{1, 1, 1}); n > 0; now.advance(w.spec.Rules.Discount) {
		s.Resize(n)
		lane, budget, earned, leaving := s.lane[:n], s.budget[:n], s.earned[:n], s.leaving[:n]
		for f, column := range w.task.Sensor.Control(&w.decision, int(now.ticks-1)) {
			control := s.Control[f][:n]
			for k, i := range lane {
				control[k] = column[i]
			}
		}
		clear(s.Terminated)
		w.task.Dynamics.Tick(s.Block)
		for k, reward := range s.Reward[:n] {
			earned[k] += float64(now.weight * reward)
			leaving[k] = budget[k] <= now.ticks
		}
		if w.ledger != nil {
			w.addTick()
		}
		if w.from < w.filmed {
			w.filmStretch(now)
		}
		s.left = vec.Either(s.left[:0], leaving, s.Terminated)
		for _, k := range slices.Backward(s.left) {
			w.settle(k, now)
			n--
			s.move(k, n)
		}
	}
}

func (e *elapsed) advance(discount float64) {
	e.ticks++
	e.weight = float64(e.weight * discount)
	e.total += e.weight
}

func (s *stretch) move(to, from int) {
	for _, column := range s.State {
		column[to] = column[from]
	}
	s.Noise[to], s.lane[to], s.budget[to], s.earned[to] = s.Noise[from], s.lane[from], s.budget[from], s.earned[from]
}

// settle writes a packed lane back, with the outcome of its decision.
func (w *worker) settle(k int, now elapsed) {
	s, out, rules := w.stretch, w.out, &w.spec.Rules
	i := int(s.lane[k])
	lane := w.from + i
	for v, column := range s.State {
		w.state[v][lane] = column[k]
	}
	w.worldNoise[lane] = s.Noise[k]
	w.ticks[lane] += int64(now.ticks)
	w.decisions[lane]++

	paid, looked := rules.Cost, true
	if !rules.PaysAtStart() {
		paid = float64(paid * now.weight)
		if now.ticks < w.decision.Ticks[i] {
			paid, looked = 0, false
		}
	}
	out.TaskReward[lane], out.Cost[lane], out.Looked[lane] = s.earned[k], paid, looked
	out.Reward[lane] = s.earned[k] + (float64(rules.Bonus()*now.total) - paid)
	out.Ticks[lane], out.Discount[lane] = int64(now.ticks), now.weight*rules.Discount
	out.Terminated[lane] = s.Terminated[k]
	out.Truncated[lane] = w.ticks[lane] >= limit(rules.MaxTicks) || w.decisions[lane] >= limit(rules.MaxDecisions)
}
