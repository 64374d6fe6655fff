package render

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Timeline is the most ticks that the timeline shows.
const Timeline = 400

// Scene is all that one frame shows. Adding to a copy leaves the original as it was,
// so earlier scenes of an episode can be kept.
type Scene struct {
	gym.Moment
	// TaskReturn, Cost and Bought are totals since tick From, which is 0 unless filming began later.
	TaskReturn, Cost float64
	Bought           int
	From             int64
	// marks has a row for each tick, with an entry for each sensor. It ends
	// with this tick's, and has at least the timeline's span of those since From.
	marks []mark
	// filter and history are nil unless it follows a belief.
	filter  *tabular.Filter
	history *history
}

// NewScene returns an empty scene that follows the belief, if the task's frames show one.
func NewScene(task *gym.Task) *Scene { return &Scene{filter: filterOf(task)} }

// Belief returns the chance of each whole state, or nil if that is not known.
func (s *Scene) Belief() []float64 {
	if s.history == nil {
		return nil
	}
	return s.history.resolve(s.filter).Chances
}

// mark is a [gym.Look] in half the room.
type mark struct {
	accuracy float32
	arrived  bool
}

// Add moves the scene on by a moment.
func (s *Scene) Add(m gym.Moment) {
	if s.State == nil || m.Tick != s.Tick+1 {
		*s = Scene{From: max(m.Tick-1, 0), filter: s.filter}
	}
	s.Moment = m
	if s.filter != nil {
		s.history = s.history.add(s.filter, m)
	}
	if m.Tick == 0 {
		return
	}
	s.TaskReturn += m.Reward
	s.Cost += m.Paid
	s.marks = s.marks[max(0, len(s.marks)-Timeline*len(m.Looks)):]
	for _, look := range m.Looks {
		if look.Accuracy > 0 {
			s.Bought++
		}
		s.marks = append(s.marks, mark{float32(look.Accuracy), look.Arrived})
	}
}

// remembered is the number of ticks that have marks.
func (s *Scene) remembered() int { return len(s.marks) / max(len(s.Looks), 1) }

// mark returns a sensor's from so many ticks ago.
func (s *Scene) mark(sensor, ago int) mark {
	return s.marks[len(s.marks)-(ago+1)*len(s.Looks)+sensor]
}

// age is the ticks since a sensor's sample was taken, as far as the marks know.
func (s *Scene) age(sensor, delay int) int {
	for ago := range s.remembered() {
		if s.mark(sensor, ago).arrived {
			return ago + delay
		}
	}
	return s.remembered()
}
