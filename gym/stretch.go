package gym

import (
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// stretch is the scratch block for decisions of several ticks. The lanes that still
// have ticks to run stay packed at its front, so time follows the ticks actually run.
type stretch struct {
	*Block
	// For each packed lane: its number, the ticks that it may run, and its discounted task reward so far.
	lane, budget []int32
	earned       []float64
	// leaving marks the lanes whose budget is spent; left lists those and the terminated.
	leaving []bool
	left    []int
	// By place in the worker's block: the time that its decision took, and for filming its latest tick's reward.
	took   []elapsed
	latest []float64
}

func newStretch(description Description, n int) *stretch {
	return &stretch{
		Block:   NewBlock(description, n),
		lane:    make([]int32, n),
		budget:  make([]int32, n),
		earned:  make([]float64, n),
		leaving: make([]bool, n),
		left:    make([]int, 0, n),
		took:    make([]elapsed, n),
		latest:  make([]float64, n),
	}
}

// elapsed is the time that a decision has taken, plain and discounted.
type elapsed struct {
	ticks int32
	// weight is the discount of the latest tick, and total the sum of all ticks' weights.
	weight, total float64
}

func (e *elapsed) advance(discount float64) {
	e.ticks++
	e.weight = float64(e.weight * discount)
	e.total += e.weight
}

// pack fills the stretch with the block's running lanes, and returns their number.
func (w *worker) pack() int {
	s, n := w.stretch, w.to-w.from
	s.Resize(n)
	copyColumns(s.State, w.block.State)
	copy(s.Noise, w.block.Noise)
	copy(s.lane, w.numbers[w.from:w.to])
	clear(s.earned)
	last := limit(w.spec.Rules.MaxTicks)
	for i, asked := range w.decision.Ticks {
		s.budget[i] = int32(min(int64(asked), last-w.decision.Clock[i]))
	}
	for _, lane := range slices.Backward(w.restarting) {
		n--
		s.move(int(lane)-w.from, n)
	}
	return n
}

// runStretch runs each lane until its look, its time limit or its end.
func (w *worker) runStretch() error {
	s, n := w.stretch, w.pack()
	first := int32(w.from)
	for now := (elapsed{1, 1, 1}); n > 0; now.advance(w.spec.Rules.Discount) {
		if n != len(s.Reward) {
			s.Resize(n)
		}
		lanes, budget, earned, leaving := s.lane[:n], s.budget[:n], s.earned[:n], s.leaving[:n]
		for f, column := range w.task.sensing.Control(&w.decision, int(now.ticks-1)) {
			control := s.Control[f][:n]
			for k, lane := range lanes {
				control[k] = column[lane-first]
			}
		}
		clear(s.Terminated)
		if err := w.world.Tick(lanes, s.Block); err != nil {
			return err
		}
		for k, reward := range s.Reward[:n] {
			earned[k] += float64(now.weight * reward)
			leaving[k] = budget[k] <= now.ticks
		}
		if w.task.Dynamics == nil {
			vec.Or(leaving, s.Truncated)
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
	return nil
}

func (s *stretch) move(to, from int) {
	for _, column := range s.State {
		column[to] = column[from]
	}
	s.Noise[to] = s.Noise[from]
	s.lane[to] = s.lane[from]
	s.budget[to] = s.budget[from]
	s.earned[to] = s.earned[from]
}

// settle writes a packed lane back, with the outcome of its ticks.
func (w *worker) settle(k int, now elapsed) {
	s, out, rules := w.stretch, w.out, &w.spec.Rules
	lane := int(s.lane[k])
	for v, column := range s.State {
		w.truth[v][lane] = column[k]
	}
	w.worldNoise[lane] = s.Noise[k]
	w.ticks[lane] += int64(now.ticks)
	w.decisions[lane]++
	s.took[lane-w.from] = now

	out.TaskReward[lane] = s.earned[k]
	out.Ticks[lane] = int64(now.ticks)
	out.Discount[lane] = now.weight * rules.Discount
	out.CutShort[lane] = now.ticks < w.decision.Ticks[lane-w.from]
	out.Terminated[lane] = s.Terminated[k]
	out.Truncated[lane] = s.Truncated[k] || w.ticks[lane] >= limit(rules.MaxTicks) || w.decisions[lane] >= limit(rules.MaxDecisions)
}
