package gym

import (
	"slices"

	"github.com/peekgym/peekgym/internal/footprint"
	"github.com/peekgym/peekgym/internal/parallel"
	"github.com/peekgym/peekgym/internal/settings"
)

// lanesPerThread is the least work that repays waking a thread.
const lanesPerThread = 8192

// Engine is an [Env] in this process. A step allocates nothing.
type Engine struct {
	lanes
	task    *Task
	world   World
	spec    Spec
	columns []Column
	highs   []float32
	// blockSize is the most lanes that the world gets at once.
	blockSize int
	// numbers has each lane's own, as a world takes them.
	numbers []int32
	// waiting counts, for each block, the lanes that are not running.
	waiting []int
	workers []*worker
	team    *parallel.Team
	// ledger is set if the batch asks for totals.
	ledger *ledger

	// The first filmed lanes are given to the camera.
	filmed int
	camera func(lane int, m Moment)

	// The arguments of the step in progress.
	actions []float32
	out     *Result
}

// Check fills a batch's defaults, one lane and NextStep, or says what is wrong with it.
func (b *Batch) Check() error {
	if b.Lanes == 0 {
		b.Lanes = 1
	}
	if b.Autoreset == "" {
		b.Autoreset = NextStep
	}
	modes := []string{string(NextStep), string(SameStep), string(Disabled), string(Once)}
	switch {
	case b.Lanes < 0:
		return Errorf(BadOption, "a batch needs at least one lane, not %d", b.Lanes).In("lanes")
	case b.Lanes > MaxLanes:
		return Errorf(TooManyLanes, "a batch may have %d lanes, not %d", MaxLanes, b.Lanes).In("lanes")
	case !slices.Contains(modes, string(b.Autoreset)):
		return Errorf(BadOption, "%s", settings.Unknown("autoreset mode", string(b.Autoreset), modes)).In("autoreset")
	case b.Threads < 0 || b.Threads > 256:
		return Errorf(BadOption, "threads must be from 0 to 256, not %d", b.Threads).In("threads")
	}
	return nil
}

func (b Batch) blocks(size int) int { return (b.Lanes + size - 1) / size }

func (b Batch) threads() int {
	if b.Threads > 0 {
		return min(b.Threads, b.blocks(BlockSize))
	}
	return max(1, min(parallel.Cores(), b.Lanes/lanesPerThread))
}

// Footprint returns the bytes that a batch would hold besides its task, with whatever is built around its engine.
// It measures small ones. The batch must have passed Check.
func (t *Task) Footprint(batch Batch, around func(*Engine) any) int {
	batch.Threads = batch.threads()
	if t.Dynamics == nil {
		// One block holds all its lanes, so the size rises evenly from the start, and a lane may be very wide.
		batch.Threads = 1
		return footprint.Scaled(batch.Lanes, 2, func(lanes int) any {
			batch.Lanes = lanes
			return around(t.newEngine(nil, batch, lanes))
		}, t)
	}
	return footprint.Scaled(batch.Lanes, BlockSize*batch.Threads, func(lanes int) any {
		batch.Lanes = lanes
		return around(t.newEngine(&dynamicsWorld{t}, batch, BlockSize))
	}, t)
}

// New makes a batch of the task. It must be reset before its first step.
func (t *Task) New(batch Batch) (*Engine, error) {
	if t.Dynamics == nil {
		return nil, Errorf(BadOption, "%s runs in Python, so only Python can play it", t.Title())
	}
	if err := batch.Check(); err != nil {
		return nil, err
	}
	if batch.Autoreset == Once {
		return nil, Errorf(BadOption, "the autoreset mode once is only for a world that runs in the client").In("autoreset")
	}
	return t.newEngine(&dynamicsWorld{t}, batch, BlockSize), nil
}

// Drive makes a batch that runs in the given world. That gets all its lanes at once, from the goroutine that steps it.
func (t *Task) Drive(world World, batch Batch) (*Engine, error) {
	batch.Threads = 1
	if err := batch.Check(); err != nil {
		return nil, err
	}
	return t.newEngine(world, batch, batch.Lanes), nil
}

func (t *Task) newEngine(world World, batch Batch, blockSize int) *Engine {
	e := &Engine{
		lanes:     t.newLanes(batch.Lanes),
		task:      t,
		world:     world,
		blockSize: blockSize,
		spec:      t.Spec(batch),
		highs:     t.action.highs(),
		numbers:   make([]int32, batch.Lanes),
		waiting:   make([]int, batch.blocks(blockSize)),
	}
	e.columns = e.spec.Columns()
	for lane := range e.numbers {
		e.numbers[lane] = int32(lane)
	}
	if batch.Totals {
		e.ledger = &ledger{NewTotals(batch.Lanes), make([]float64, batch.Lanes)}
	}
	for range batch.threads() {
		e.workers = append(e.workers, newWorker(e))
	}
	e.team = parallel.NewTeam(len(e.workers), e.stepBlocks)
	e.countWaiting()
	return e
}

func (e *Engine) stepBlocks(worker, job int) {
	w := e.workers[worker]
	last := min((job+1)*blocksPerJob, len(e.waiting))
	for block := job * blocksPerJob; block < last && w.failure == nil; block++ {
		w.failure = w.step(block)
	}
}

// blocksPerJob keeps threads from sharing cache lines, and lets memory be read ahead.
const blocksPerJob = 8

func (e *Engine) countWaiting() {
	clear(e.waiting)
	for lane, s := range e.status {
		if s != running {
			e.waiting[lane/e.blockSize]++
		}
	}
}

// Spec describes the environment.
func (e *Engine) Spec() Spec { return e.spec }

// Threads is how many threads a step uses.
func (e *Engine) Threads() int { return len(e.workers) }

// Close does nothing: an Engine holds only memory.
func (e *Engine) Close() error { return nil }

// Step makes one decision in every lane. If it is refused, nothing has changed.
func (e *Engine) Step(actions []float32, dst *Result) error {
	if err := e.ready(); err != nil {
		return err
	}
	if err := e.validate(actions); err != nil {
		return err
	}
	e.actions, e.out = actions, dst
	if len(e.waiting) == 1 {
		e.workers[0].failure = e.workers[0].step(0)
	} else {
		e.team.Run((len(e.waiting) + blocksPerJob - 1) / blocksPerJob)
	}
	dst.Ended, dst.Restarted = 0, 0
	var failure error
	for _, w := range e.workers {
		dst.Ended += w.endedCount
		dst.Restarted += w.restartedCount
		w.endedCount, w.restartedCount = 0, 0
		if w.failure != nil {
			failure = w.failure
			w.failure = nil
		}
	}
	if failure != nil {
		e.abandon()
	}
	return failure
}

// abandon gives up every episode, after the world has failed with some lanes moved and others not.
func (e *Engine) abandon() {
	clear(e.status)
	e.countWaiting()
}

func (e *Engine) ready() error {
	// The first reset takes every lane, so lane 0 speaks for all.
	if e.status[0] == unstarted {
		return Errorf(NeedsReset, "step was called before reset")
	}
	if e.spec.Autoreset == Disabled && slices.Max(e.waiting) > 0 {
		lane := slices.Index(e.status, ended)
		return Errorf(NeedsReset, "the episode in lane %d has ended; reset it before the next step", lane).At(lane)
	}
	return nil
}
