package gym

import (
	"math"

	"github.com/peekgym/peekgym/internal/vec"
)

// step is one decision in one block, from actions to observations.
func (w *worker) step(block int) error {
	w.open(block)
	w.findRestarting(block)
	w.load(w.actions)
	if w.spec.Priced {
		for _, step := range w.task.sensing.beforeTicks {
			step(&w.decision)
		}
	}
	if err := w.run(); err != nil {
		return err
	}
	if w.spec.Priced {
		w.charge()
		if !w.task.Sight.Direct {
			w.sense()
		}
	}
	if w.spec.Arrivals || len(w.spec.Sensors) > 0 {
		w.reportLooks()
	}
	if w.from < w.filmed {
		w.filmDecision()
	}
	if w.ledger != nil {
		w.addDecision()
	}
	if err := w.restart(); err != nil {
		return err
	}
	w.observe(w.out)
	return w.finish(block)
}

// findRestarting lists the lanes whose episode has ended.
func (w *worker) findRestarting(block int) {
	w.restarting = w.restarting[:0]
	if w.waiting[block] == 0 {
		return
	}
	for i, s := range w.status[w.from:w.to] {
		if s == ended {
			w.restarting = append(w.restarting, int32(w.from+i))
		}
	}
}

// limit turns "0 for none" into a bound.
func limit(n int) int64 {
	if n == 0 {
		return math.MaxInt64
	}
	return int64(n)
}

func (w *worker) run() error {
	if w.spec.MultiTick {
		return w.runStretch()
	}
	return w.runTick()
}

// runTick runs a decision of one tick, in place. Lanes that are about to restart stay in the block, which keeps the loops dense.
func (w *worker) runTick() error {
	b, out, rules := &w.block, w.out, &w.spec.Rules
	b.Control = w.task.sensing.Control(&w.decision, 0)
	b.Terminated = out.Terminated[w.from:w.to]
	b.Reward = out.Reward[w.from:w.to]
	if w.spec.Priced {
		b.Reward = out.TaskReward[w.from:w.to]
	}
	b.Truncated = out.Truncated[w.from:w.to]
	clear(b.Terminated)
	clear(b.Truncated)
	for _, lane := range w.restarting {
		w.numbers[lane] = NoLane
	}
	err := w.world.Tick(w.numbers[w.from:w.to], b)
	for _, lane := range w.restarting {
		w.numbers[lane] = lane
	}

	ticks := w.decision.Clock
	last := min(limit(rules.MaxTicks), limit(rules.MaxDecisions))
	if vec.Increment(ticks, last) {
		for i, t := range ticks {
			if t >= last {
				b.Truncated[i] = true
			}
		}
	}
	return err
}

// restart drops the outcome of the lanes that ended a step ago, and begins their next episodes.
func (w *worker) restart() error {
	if w.out.Stepped != nil {
		for lane := w.from; lane < w.to; {
			lane += copy(w.out.Stepped[lane:w.to], allTrue[:])
		}
	}
	if len(w.restarting) == 0 {
		return nil
	}
	for i := range w.columns {
		w.columns[i].clear(w.out, w.restarting)
	}
	if w.spec.Autoreset == Once {
		return nil
	}
	w.restartedCount += len(w.restarting)
	return w.start(w.restarting)
}

var allTrue = func() (all [BlockSize]bool) {
	for i := range all {
		all[i] = true
	}
	return all
}()

func (w *worker) observe(dst *Result) {
	w.task.observe(w.observed[:len(w.task.Description.Observation.Fields)], w.view)
	vec.Interleave(dst.Observation[w.from*len(w.observed):], w.observed)
	if w.spec.Samples {
		interleave(dst.Sample[w.from*len(w.view):], w.view)
	}
}

// finish deals with the lanes whose episode has just ended.
func (w *worker) finish(block int) error {
	w.finished = vec.Either(w.finished[:0], w.out.Terminated[w.from:w.to], w.out.Truncated[w.from:w.to])
	w.endedCount += len(w.finished)
	if w.spec.Autoreset != SameStep {
		for _, i := range w.finished {
			w.status[w.from+i] = ended
		}
		w.waiting[block] = len(w.finished)
		if w.spec.Autoreset == Once {
			w.waiting[block] += len(w.restarting)
		}
		return nil
	}
	if len(w.finished) == 0 {
		return nil
	}
	width := w.spec.Observation.Width()
	for _, i := range w.finished {
		lane := w.from + i
		copy(w.out.Final[lane*width:], w.out.Observation[lane*width:][:width])
		if w.spec.Samples {
			copy(w.out.FinalSample[lane*len(w.view):], w.out.Sample[lane*len(w.view):][:len(w.view)])
		}
		w.restarting = append(w.restarting, int32(lane))
	}
	if err := w.start(w.restarting); err != nil {
		return err
	}
	w.observe(w.out)
	return nil
}
