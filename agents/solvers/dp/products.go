package dp

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/vec"
)

const (
	// manyStates is the size up to which the plainest methods are quick enough.
	manyStates = 256
	// mostTabled bounds the values that a sweep works out ahead.
	mostTabled = 1 << 22
)

// layouts has the model's matrices in whichever forms multiply quickest. The zero value has none.
type layouts struct {
	// diagonals is by action, with nil for one that has no such form.
	diagonals []*diagonals
	bundles   *bundles
	// table is the memory of tabulate.
	table *[]float64
}

func (p *problem) layOut() (l layouts) {
	if p.states <= manyStates {
		return l
	}
	bytes := 0
	for action := range p.actions {
		d := diagonalsOf(&p.actions[action], p.discount)
		l.diagonals = append(l.diagonals, d)
		if d != nil {
			bytes += 8 * (len(d.weights) + cap(d.irregular))
		}
	}
	if p.longest > 1 && p.model.Idle == tabular.NoIdle {
		l.bundles = p.bundle()
	}
	if b := l.bundles; b != nil {
		l.table = new([]float64)
		bytes += 12*cap(b.common.next) + 8*p.states*(len(p.actions)+2*bundleSize*len(b.scratch))
	}
	p.need("layouts", 2*bytes)
	return l
}

func (l *layouts) hasDiagonals(action int) bool {
	return l.diagonals != nil && l.diagonals[action] != nil
}

// quickBackup is backup for finite values, and for a payoff that may be empty.
func (e *evaluator) quickBackup(dst []float64, pay payoff, action int, fee float64, after []float64) {
	m := &e.actions[action]
	if e.hasDiagonals(action) {
		e.diagonals[action].multiply(m, dst, e.discount, after)
	} else {
		m.multiply(dst, e.discount, after)
	}
	switch {
	case pay.tick == nil:
	case fee == 0:
		floats.Add(dst, pay.tick[action])
	default:
		for state, x := range pay.tick[action] {
			dst[state] += x - fee
		}
	}
}

// tabulate works out, in bundles, the values of holding each action for up to reach ticks before a look.
// It returns what looks one up, which gives nil for those that it does not have.
func (e *evaluator) tabulate(ctx context.Context, pay payoff, values []float64, reach Ticks) func(action int, ticks Ticks) []float64 {
	depth := min(int(reach), mostTabled/e.states/len(e.actions))
	size := depth * e.states * len(e.actions)
	if e.bundles == nil || !e.need("table", 2*8*size) {
		return func(int, Ticks) []float64 { return nil }
	}
	*e.table = slices.Grow((*e.table)[:0], size)[:size]
	entry := func(action int, ticks Ticks) []float64 {
		if int(ticks) > depth {
			return nil
		}
		return (*e.table)[(action*depth+int(ticks)-1)*e.states:][:e.states]
	}
	stints := make([]stint, len(e.actions))
	for action := range stints {
		stints[action] = stint{action, depth}
	}
	e.bundles.hold(ctx, stints, pay, values, func(action, ticks int, values []vec.Octet, lane int) {
		dst := entry(action, Ticks(ticks))
		for state := range dst {
			dst[state] = values[state][lane]
		}
	})
	return entry
}

// walkLooking walks all the strings that end in a look. Those that only hold an action go in bundles, if there are any.
func (e *evaluator) walkLooking(dst []float64, pay payoff, after []float64) {
	var held []*suffix
	for _, last := range e.looking.longer {
		// A string of one tick needs only its own row.
		if e.bundles != nil && last.height > 0 && last.onlyHolds() {
			held = append(held, last)
		} else {
			e.walk(dst, last, pay, pay.lookFee, after, 0)
		}
	}
	if len(held) == 0 {
		return
	}
	slices.SortStableFunc(held, func(a, b *suffix) int { return cmp.Compare(b.height, a.height) })
	stints := make([]stint, len(held))
	for i, last := range held {
		stints[i] = stint{int(last.action), last.height + 1}
	}
	e.bundles.hold(context.Background(), stints, pay, after, func(i, _ int, values []vec.Octet, lane int) {
		for _, state := range held[i].owners {
			dst[state] = values[state][lane] - pay.startFee
		}
		if held[i].height > 0 {
			held[i] = held[i].longer[0]
		}
	})
}

// onlyHolds reports whether all longer suffixes repeat this one's action.
func (s *suffix) onlyHolds() bool {
	for len(s.longer) == 1 && s.longer[0].action == s.action {
		s = s.longer[0]
	}
	return len(s.longer) == 0
}
