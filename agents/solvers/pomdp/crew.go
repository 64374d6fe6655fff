package pomdp

import (
	"slices"

	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/vec"
)

// Work is counted in operations, never read from a clock, so that every run finds the same.
// These are the costs of each kind, in about a nanosecond of one core.
const (
	entryCost    = 1.0
	panelRowCost = 1.6
	panelCost    = 2
	searchCost   = 60
	linkCost     = 22
	weightCost   = 1.8
	tableauCost  = 0.2
	objectCost   = 100
	wakeCost     = 15000
	// workPerSecond leaves room for a machine that is slower or busier.
	workPerSecond = 0.55e9
)

// worker has the scratch space of one thread.
type worker struct {
	work float64
	// taken is the bytes that its jobs have yet to report.
	taken int
	// borrowed is the most that a job has held for a while.
	borrowed int
	// reached and after are by the states that a move reaches.
	reached, after []float64
	child          belief
	leaders        vec.Leaders
	picks          []int32
	weights        []float32
	next, bestNext []*plan
	dense          []float64
	hopes, masses  []float64
	links          []link
	candidates     []candidate
	simplex        simplex
}

// crew shares jobs among the cores. A job reads what earlier batches left, and so does the same on any number of them.
type crew struct {
	workers []*worker
	team    *parallel.Team
	job     func(w *worker, i int)
	costs   []float64
	// spent is the work that two cores would have to wait for.
	spent float64
	// drag is how much slower all work has become, now that what it reads has outgrown the cache.
	drag   float64
	memory *meter
}

func newCrew(layers []*layer, memory *meter) *crew {
	widest := 0
	for _, l := range layers {
		widest = max(widest, len(l.states))
		for i := range l.moves {
			widest = max(widest, len(l.moves[i].reached))
		}
	}
	c := &crew{memory: memory, drag: 1}
	for range min(parallel.Cores(), 8) {
		c.workers = append(c.workers, &worker{reached: make([]float64, widest), after: make([]float64, widest), dense: make([]float64, widest)})
	}
	c.team = parallel.NewTeam(len(c.workers), func(worker, i int) {
		w := c.workers[worker]
		w.work = 0
		c.job(w, i)
		c.costs[i] = w.work
	})
	return c
}

// each runs jobs from 0 up to count.
func (c *crew) each(count int, job func(w *worker, i int)) {
	if count == 1 {
		c.alone(func(w *worker) { job(w, 0) })
		return
	}
	c.job, c.costs = job, slices.Grow(c.costs[:0], count)[:count]
	c.team.Run(count)
	var sooner, later float64
	for _, cost := range c.costs {
		sooner, later = min(sooner+cost, later), max(sooner+cost, later)
	}
	c.spent += c.drag*later + wakeCost
	c.report()
}

// alone runs a job that cannot be shared.
func (c *crew) alone(job func(w *worker)) {
	w := c.workers[0]
	w.work = 0
	job(w)
	c.spent += c.drag * w.work
	c.report()
}

func (w *worker) borrow(bytes int) {
	w.taken += max(0, bytes-w.borrowed)
	w.borrowed = max(w.borrowed, bytes)
}

func (c *crew) report() {
	taken := 0
	for _, w := range c.workers {
		taken += w.taken
		w.taken = 0
	}
	c.memory.take(taken)
}

// spread prepares w.follow for a belief and a move.
func (w *worker) spread(m *move, b belief) {
	m.spread(w.reached[:len(m.reached)], b)
	w.work += entryCost * float64(len(m.reached)/4+len(m.next)*len(b.states)/len(m.rewards)+len(b.states))
}

// follow sets w.child to the belief after a branch, and returns its discounted chance.
func (w *worker) follow(m *move, k int) float64 {
	w.work += entryCost * float64(8+2*len(m.branches[k].from))
	return m.branches[k].narrow(&w.child, w.reached)
}

// followAny sets w.child to what a branch alone says of the state.
func (w *worker) followAny(m *move, k int) {
	w.child.states = append(w.child.states[:0], m.branches[k].to...)
	w.child.masses = append(w.child.masses[:0], m.branches[k].chances...)
}

// countSearch charges more for panels that do not fit in the cache.
func (w *worker) countSearch(p *vec.Panels, rows int) {
	rowCost := panelRowCost * (1 + min(3, float64(p.Columns()+vec.PanelWidth)*float64(p.Rows())/(1<<20)))
	w.work += searchCost + float64(p.Columns()/vec.PanelWidth+1)*(panelCost+rowCost*float64(rows)) + entryCost*float64(2*rows)
}

// inChunks shares many small jobs.
func inChunks[T any](c *crew, items []T, job func(w *worker, item T)) {
	count := min(32, len(items))
	c.each(count, func(w *worker, i int) {
		for _, item := range items[i*len(items)/count : (i+1)*len(items)/count] {
			job(w, item)
		}
	})
}
