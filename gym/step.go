package gym

import (
	"math"

	"github.com/peekgym/peekgym/internal/vec"
)

// worker steps one block at a time, with scratch space of its own.
type worker struct {
	*Engine
	// The block holds the lanes from from up to to.
	from, to int
	// truth and view are windows on the block's true and seen state.
	truth Block
	view  State
	// observed has a column for each field of the observation.
	observed   [][]float64
	decision   Decision
	stretch    *stretch
	firstState []float64
	// skipped and finished list lanes, from the block's first: those that spend
	// this step on a reset, and those whose episode it ends.
	skipped, finished        []int
	skippedCount, endedCount int
	_                        [64]byte // Keeps workers off each other's cache lines.
}

func newWorker(e *Engine) *worker {
	n, variables := min(e.spec.Lanes, BlockSize), len(e.task.World.State)
	scratch := [2][]float64(columns[float64](2, n))
	w := &worker{
		Engine: e,
		truth:  Block{State: make(State, variables), Scratch: scratch},
		view:   make(State, variables), observed: columns[float64](e.spec.Observation.Width(), n),
		decision: Decision{
			Action: columns[float32](e.task.Sight.Action.Width(), n), Accuracy: make([]float64, n), Ticks: make([]int32, n),
		},
		firstState: make([]float64, variables),
		skipped:    make([]int, 0, n), finished: make([]int, 0, n),
	}
	if e.spec.MultiTick {
		w.stretch = newStretch(e.task.World, n)
	}
	return w
}

// open points the worker at a block.
func (w *worker) open(block int) {
	w.from, w.to = block*BlockSize, min((block+1)*BlockSize, w.spec.Lanes)
	n, d := w.to-w.from, &w.decision
	window(w.truth.State, w.state, w.from, w.to)
	window(w.view, w.seen, w.from, w.to)
	d.Noise = w.sensorNoise[w.from:w.to]
	if len(d.Accuracy) != n {
		window(w.truth.Scratch[:], w.truth.Scratch[:], 0, n)
		window(w.observed[:w.task.World.Observation.Width()], w.observed, 0, n)
		window(d.Action, d.Action, 0, n)
		d.Accuracy, d.Ticks = d.Accuracy[:n], d.Ticks[:n]
	}
	if w.task.Sight.Ages {
		w.observed[len(w.observed)-1] = w.age[w.from:w.to]
	}
}

// step is one decision in one block, from actions to observations.
func (w *worker) step(block int) {
	w.open(block)
	w.findSkipped(block)
	w.load(w.actions)
	if w.spec.Priced {
		w.decision.Looked = w.out.Looked[w.from:w.to]
		w.task.Sensor.Decide(&w.decision)
	}
	if w.spec.MultiTick {
		w.runStretch()
	} else {
		w.runTick()
	}
	w.sense()
	w.filmDecision()
	if w.ledger != nil {
		w.addDecision()
	}
	w.restartSkipped()
	if w.ledger != nil {
		w.reportTotals()
	}
	w.observe(w.out.Observation)
	w.finish(block)
}

func (w *worker) findSkipped(block int) {
	w.skipped = w.skipped[:0]
	if w.waiting[block] == 0 {
		return
	}
	for i, s := range w.status[w.from:w.to] {
		if s == ended {
			w.skipped = append(w.skipped, i)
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

// runTick runs a decision of one tick, in place.
func (w *worker) runTick() {
	b, out, rules := &w.truth, w.out, &w.spec.Rules
	b.Control, b.Noise = w.task.Sensor.Control(&w.decision, 0), w.worldNoise[w.from:w.to]
	b.Reward, b.Terminated = out.Reward[w.from:w.to], out.Terminated[w.from:w.to]
	if w.spec.Priced {
		b.Reward = out.TaskReward[w.from:w.to]
	}
	clear(b.Terminated)
	w.task.Dynamics.Tick(b)

	ticks, last := w.ticks[w.from:w.to], min(limit(rules.MaxTicks), limit(rules.MaxDecisions))
	truncated := out.Truncated[w.from:w.to][:len(ticks)]
	clear(truncated)
	if vec.Increment(ticks, last) {
		for i, t := range ticks {
			truncated[i] = t >= last
		}
	}
	if w.spec.Priced {
		accuracy, price, bonus := w.decision.Accuracy, rules.Cost, rules.Bonus()
		n := len(accuracy)
		task, reward, cost, looked := b.Reward[:n], out.Reward[w.from:][:n], out.Cost[w.from:][:n], w.decision.Looked[:n]
		for i, share := range accuracy {
			paid := float64(price * share)
			reward[i], cost[i], looked[i] = task[i]+(bonus-paid), paid, share > 0
		}
	}
}

func (w *worker) sense() {
	if w.task.Sight.Direct {
		return
	}
	w.task.Sensor.Sense(&w.decision, w.truth.State, w.view)
	if w.task.Sight.Ages {
		age, oldest := w.age[w.from:w.to], float64(w.spec.Observation.Fields[len(w.observed)-1].High)
		// A product, not a branch: looks are hard to predict.
		for i, share := range w.decision.Accuracy[:len(age)] {
			next := age[i] + 1
			if next > oldest {
				next = oldest
			}
			age[i] = next * (1 - share)
		}
	}
}

// restartSkipped drops the outcome of the lanes that ended a step ago, and resets them.
func (w *worker) restartSkipped() {
	out := w.out
	if out.Stepped != nil {
		copy(out.Stepped[w.from:w.to], allTrue[:])
	}
	for _, i := range w.skipped {
		lane := w.from + i
		w.start(lane, w.task.Dynamics)
		out.Reward[lane], out.Terminated[lane], out.Truncated[lane] = 0, false, false
		if w.spec.Priced {
			out.TaskReward[lane], out.Cost[lane], out.Looked[lane], out.Stepped[lane] = 0, 0, false, false
		}
		if w.spec.MultiTick {
			out.Ticks[lane], out.Discount[lane] = 0, 0
		}
	}
	w.skippedCount += len(w.skipped)
}

var allTrue = func() (all [BlockSize]bool) {
	for i := range all {
		all[i] = true
	}
	return all
}()

func (w *worker) observe(dst []float32) {
	w.task.Dynamics.Observe(w.observed[:w.task.World.Observation.Width()], w.view)
	vec.Interleave(dst[w.from*len(w.observed):], w.observed)
}

// finish deals with the lanes whose episode has just ended.
func (w *worker) finish(block int) {
	w.finished = vec.Either(w.finished[:0], w.out.Terminated[w.from:w.to], w.out.Truncated[w.from:w.to])
	w.endedCount += len(w.finished)
	if w.spec.Autoreset != SameStep {
		for _, i := range w.finished {
			w.status[w.from+i] = ended
		}
		w.waiting[block] = len(w.finished)
		return
	}
	width := w.spec.Observation.Width()
	for _, i := range w.finished {
		lane := w.from + i
		copy(w.out.Final[lane*width:], w.out.Observation[lane*width:][:width])
		w.start(lane, w.task.Dynamics)
	}
	if len(w.finished) > 0 {
		w.observe(w.out.Observation)
	}
}
