package gym

import "github.com/peekgym/peekgym/internal/vec"

// sense takes the block's samples, passes them through the rules, and lets the agent see those that arrive.
func (w *worker) sense() {
	d, sensing := &w.decision, w.task.sensing
	if len(sensing.afterTicks) > 0 {
		// Otherwise these are the same memory.
		if sensing.Readings == nil {
			copyColumns(d.Sample, d.Truth[:len(d.Sample)])
		}
		copyColumns(d.Arrived, d.Paid)
	}
	for _, step := range sensing.afterTicks {
		step(d)
	}
	for s := range sensing.Sensors {
		for _, v := range sensing.Sensors[s].Variables {
			vec.CopyWhere(w.view[v], d.Sample[v], d.Arrived[s])
		}
	}
	for _, v := range w.task.alwaysSeen {
		copy(w.view[v], w.block.State[v])
	}
	for _, step := range sensing.afterArrival {
		step(d)
	}
}

func copyColumns[T any](dst, src [][]T) {
	for i, column := range src {
		copy(dst[i], column)
	}
}

// reportLooks is for a task that says more than whether its one sensor was paid for.
func (w *worker) reportLooks() {
	d, out := &w.decision, w.out
	if len(w.spec.Sensors) > 0 {
		interleave(out.Bought[w.from*len(d.Paid):], d.Paid)
		looked := out.Looked[w.from:w.to]
		copy(looked, d.Paid[0])
		for _, paid := range d.Paid[1:] {
			vec.Or(looked, paid)
		}
	}
	if w.spec.Arrivals {
		interleave(out.Arrived[w.from*len(d.Arrived):], d.Arrived)
	}
}

func interleave[T any](rows []T, columns [][]T) {
	for k, column := range columns {
		for i, x := range column {
			rows[i*len(columns)+k] = x
		}
	}
}
