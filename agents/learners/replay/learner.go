package replay

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// calibrationRows is the most inputs from which their scale is found.
const calibrationRows = 4096

// rule is how an agent explores and learns.
type rule interface {
	// start draws the first weights, and takes the values' first units.
	start(u units, random *gym.Stream)
	// explore sets a lane's move, after the player's forward. It reports whether that strays from the policy being valued.
	explore(p *player, lane int, run *agents.Run) (strays bool)
	// learn does one update. pace falls from 1 to 0 under annealing.
	learn(x *batch, pace float64, random *gym.Stream)
	// parts points to its variables, the policy's parameters among them, for a checkpoint.
	parts() []any
}

// learner does a step of the lanes or one update at a time, and can be saved between any two.
type learner struct {
	*collector
	run   *agents.Run
	rule  rule
	batch *batch

	learning bool
	// played counts decisions, and owed is the replays that they have yet to get.
	played int
	owed   float64
	// settled is the policy's parameters when they were last found finite.
	settled [][]float32
}

func (s *Settings) train(ctx context.Context, run *agents.Run, p *policy, newRule func() rule) (agents.Tensors, error) {
	p.parameters = p.newParameters()
	c, err := newCollector(run, p, s)
	if err != nil {
		return nil, err
	}
	defer c.experience.Close()
	l := &learner{collector: c, run: run, rule: newRule(), batch: newBatch(s.Batch, p), settled: p.newParameters()}
	own := []any{&l.learning, &l.played, &l.owed, &l.settled, &p.Shift, &p.Scale}
	if err := run.Keep(ctx, c.experience, slices.Concat(own, c.parts(), l.rule.parts())...); err != nil {
		return nil, err
	}
	run.Report(run.Steps, run.Share, l.snapshot)
	for err == nil && run.Steps < s.Steps && run.Proceed(ctx) {
		err = l.advance()
	}
	if run.Steps == 0 {
		return nil, err
	}
	// The run is over, so its memory can serve. Fresh memory would hold up an interrupt.
	return p.tensors(l.settled, p.parameters), err
}

func (l *learner) snapshot() agents.Tensors { return l.tensors(l.settled, l.newParameters()) }

// advance does the next piece of work.
func (l *learner) advance() (err error) {
	switch {
	case !l.learning:
		err = l.warmUp()
	case l.owed >= float64(l.Batch):
		err = l.update()
	default:
		l.forward()
		err = l.step(func(lane int) bool { return l.rule.explore(l.player, lane, l.run) })
		l.played += l.Lanes
		l.owed += l.Replays * float64(l.Lanes)
	}
	if err != nil || !l.learning || l.owed >= float64(l.Batch) {
		return err
	}
	return l.settle()
}

// warmUp plays a step at random. After the last it scales the inputs and the values.
func (l *learner) warmUp() error {
	err := l.step(func(lane int) bool {
		l.chooseEvenly(lane, &l.run.Random)
		return false
	})
	l.played += l.Lanes
	if err != nil || l.played < min(l.WarmUp, l.Steps/2) {
		return err
	}
	entries := l.buffer.entries
	var rows []float32
	for slot := 0; slot < len(entries); slot += 1 + len(entries)/calibrationRows {
		_, _, after := l.buffer.slot(slot)
		rows = append(rows, after...)
	}
	l.Calibrate(rows)
	var square float64
	for _, e := range entries {
		square += e.reward * e.reward / float64(len(entries))
	}
	size := cmp.Or(math.Sqrt(square), 1)
	l.rule.start(units{spread: size, leastSpread: size / 1000}, &l.run.Random)
	l.learning = true
	return nil
}

func (l *learner) update() error {
	l.owed -= float64(l.Batch)
	if len(l.buffer.entries) == 0 {
		return nil
	}
	share, pace := l.run.Share, 1.0
	if l.Anneal {
		pace = 1 - share
	}
	// A policy that has stopped looking before it knows what looks are for may never find out.
	refund := 0.0
	if share < l.PriceRamp {
		refund = 1 - share/l.PriceRamp
	}
	const firstCorrection = 0.4
	l.buffer.draw(l.batch, firstCorrection+(1-firstCorrection)*share, &l.run.Random)
	l.buffer.fill(l.batch, l.policy, l.Returns, refund)
	l.rule.learn(l.batch, pace, &l.run.Random)
	for _, miss := range l.batch.errors {
		if math.IsNaN(miss) || math.IsInf(miss, 0) {
			return agents.ErrDiverged
		}
	}
	l.buffer.reprioritise(l.batch)
	return nil
}

// settle ends a step's updates.
func (l *learner) settle() error {
	for _, parameters := range l.parameters {
		if !vec.Finite(parameters) {
			return agents.ErrDiverged
		}
	}
	for i, parameters := range l.parameters {
		copy(l.settled[i], parameters)
	}
	l.run.Report(l.played, min(1, float64(l.played)/float64(l.Steps)), l.snapshot)
	return nil
}
