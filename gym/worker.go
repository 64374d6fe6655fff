package gym

import "slices"

// worker steps one block at a time, with scratch space of its own.
type worker struct {
	*Engine
	// The open block holds the lanes from from up to to.
	from, to int
	// block and view are windows on its true and its seen state.
	block Block
	view  State
	// observed has a column for each field of the observation.
	observed [][]float64
	decision Decision
	// fees is what each lane pays for the decision.
	fees     []float64
	stretch  *stretch
	starting Start
	// restarting lists the lanes that begin an episode in this step. finished lists, from the block's first, those that end one.
	restarting []int32
	finished   []int

	restartedCount, endedCount int
	failure                    error
	_                          [64]byte // Keeps workers off each other's cache lines.
}

func newWorker(e *Engine) *worker {
	n := min(e.spec.Lanes, e.blockSize)
	sensing := e.task.sensing
	variables, sampled, sensors := len(e.task.Description.State), len(e.task.Sampled()), len(sensing.Sensors)
	w := &worker{
		Engine:   e,
		block:    Block{State: make(State, variables), Scratch: [2][]float64(columns[float64](2, n))},
		view:     make(State, sampled),
		observed: columns[float64](e.spec.Observation.Width(), n),
		decision: Decision{
			Action:   columns[float32](sensing.Action.Width(), n),
			Ticks:    make([]int32, n),
			Accuracy: columns[float64](sensors, n),
			Paid:     columns[bool](sensors, n),
			Scratch:  make([]float64, n),
			kept:     make([][]float64, len(sensing.kept)),
			streams:  make([][]Stream, len(sensing.streams)),
		},
		fees:       make([]float64, n),
		starting:   Start{row: make([]float64, variables)},
		restarting: make([]int32, 0, n),
		finished:   make([]int, 0, n),
	}
	d := &w.decision
	for _, x := range e.task.Description.Idle {
		d.Idle = append(d.Idle, slices.Repeat([]float32{x}, n))
	}
	d.Truth = w.block.State
	if len(sensing.afterTicks) > 0 {
		d.Sample = columns[float64](sampled, n)
		d.Arrived = columns[bool](sensors, n)
	} else {
		d.Sample = d.Truth[:sampled]
		d.Arrived = d.Paid
	}
	if e.spec.MultiTick {
		w.stretch = newStretch(e.task.Description, n)
	}
	return w
}

// open points the worker at a block.
func (w *worker) open(block int) {
	from := block * w.blockSize
	if w.from == from && w.to > 0 {
		return
	}
	w.from, w.to = from, min(from+w.blockSize, w.spec.Lanes)
	d, sensing := &w.decision, w.task.sensing
	if len(d.Ticks) != w.to-w.from {
		w.resize(w.to - w.from)
	}
	window(w.block.State, w.truth, w.from, w.to)
	window(w.view, w.seen, w.from, w.to)
	window(d.streams, w.streams, w.from, w.to)
	w.block.Noise = w.worldNoise[w.from:w.to]
	d.Noise = w.sensorNoise[w.from:w.to]
	d.Clock = w.ticks[w.from:w.to]
	for k, column := range w.kept {
		width := sensing.kept[k].Width
		d.kept[k] = column[w.from*width : w.to*width]
	}
	added := w.observed[w.task.Description.Observation.Width():]
	for i, slot := range sensing.shown {
		added[i] = d.kept[slot]
	}
}

// resize fits the scratch space to a block, since the last may be shorter.
func (w *worker) resize(n int) {
	d := &w.decision
	window(w.block.Scratch[:], w.block.Scratch[:], 0, n)
	window(w.observed[:w.task.Description.Observation.Width()], w.observed, 0, n)
	window(d.Action, d.Action, 0, n)
	window(d.Accuracy, d.Accuracy, 0, n)
	if len(d.Paid) > 1 {
		// A single one is the result's own column.
		window(d.Paid, d.Paid, 0, n)
	}
	window(d.Idle, d.Idle, 0, n)
	d.Ticks = d.Ticks[:n]
	d.Scratch = d.Scratch[:n]
	if len(w.task.sensing.afterTicks) > 0 {
		window(d.Sample, d.Sample, 0, n)
		window(d.Arrived, d.Arrived, 0, n)
	}
	if w.spec.MultiTick {
		w.fees = w.fees[:n]
	}
}
