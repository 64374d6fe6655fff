package dp

import (
	"context"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/footprint"
)

// meter reserves the most that each part of a solver has held. A refusal ends the solver's context.
type meter struct {
	reserve gym.Reserve
	stop    context.CancelCauseFunc
	held    map[string]int
}

// metered returns a context that ends if the problem's memory is refused, and reserves what every solver takes.
func (p *problem) metered(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, stop := context.WithCancelCause(ctx)
	p.meter = &meter{gym.ReserveOf(ctx), stop, map[string]int{}}
	// Two solvers may each hold a basis for GMRES, a few dozen other vectors, and some for each action.
	p.need("vectors", footprint.Of(p, p.model)+2*8*(p.states*(80+8*len(p.actions))+1<<16))
	return ctx, stop
}

// need reports whether a part may hold so many bytes.
func (m *meter) need(part string, bytes int) bool {
	if bytes <= m.held[part] {
		return true
	}
	if err := m.reserve(bytes - m.held[part]); err != nil {
		m.stop(err)
		return false
	}
	m.held[part] = bytes
	return true
}
