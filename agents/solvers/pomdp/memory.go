package pomdp

import (
	"unsafe"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
)

// mostBytes bounds a solver on any machine, so that runs agree. A job's own reserve may allow less.
const mostBytes = 2 << 30

// meter counts the bytes that the solver holds, and reserves them in steps.
type meter struct {
	reserve        gym.Reserve
	held, reserved int
	// refusal is why it may hold no more.
	refusal error
}

func (m *meter) take(bytes int) {
	m.held += bytes
	// Lists double as they grow, and garbage waits to be collected.
	wanted := 2 * m.held
	if wanted <= m.reserved || m.refusal != nil {
		return
	}
	if most := min(mostBytes, memory.Room().Bytes); wanted > most {
		m.refusal = gym.Errorf(dp.TooLarge, "the belief solver may take %d MB, and this model needs more", most>>20)
		return
	}
	more := wanted - m.reserved + 1<<20
	m.refusal = m.reserve(more)
	m.reserved += more
}

const forkBytes = int(unsafe.Sizeof(fork{})) + 8

func stepBytes(s *step) int {
	return int(unsafe.Sizeof(*s)) + int(unsafe.Sizeof(branch{}))*len(s.branches) + 16*s.size()
}

func layerBytes(l *layer) int {
	// Each corner has a ceiling, a hope and a place for a fork, for each move.
	bytes := int(unsafe.Sizeof(*l)) + len(l.states)*(int(unsafe.Sizeof(point{}))+12+24*(len(l.moves)+7))
	for i := range l.moves {
		bytes += int(unsafe.Sizeof(move{})) + 8*len(l.moves[i].to)
	}
	return bytes
}

// planBytes includes its column of the panels, while it has values.
func planBytes(p *plan) int { return int(unsafe.Sizeof(*p)) + 8 + 8*len(p.next) + 12*len(p.values) }

func pointBytes(l *layer, p *point) int {
	return int(unsafe.Sizeof(*p)) + 12*len(p.states) + 12*len(p.origin.picks) + 4*len(l.states) + 16*(len(l.moves)+7)
}

func linksBytes(links ...link) (bytes int) {
	for i := range links {
		bytes += int(unsafe.Sizeof(link{})) + 12*len(links[i].picks)
	}
	return bytes
}

// recountPlans gives back the bytes of the plans that nothing leads to any more.
func (s *solver) recountPlans() {
	var kept []*plan
	for _, l := range s.layers {
		kept = append(kept, l.lower.all...)
	}
	bytes, all := 0, postOrder(kept)
	for _, p := range all {
		bytes += planBytes(p)
		s.spent += objectCost * (1 + float64(len(p.next))/4)
	}
	s.memory.take(bytes - s.planBytes)
	s.planBytes, s.recounted = bytes, bytes
}
