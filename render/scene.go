package render

import "github.com/peekgym/peekgym/gym"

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
}

// mark is a [gym.Look] in half the room.
type mark struct {
	accuracy float32
	arrived  bool
}

// Add moves the scene on by a moment.
func (s *Scene) Add(m gym.Moment) {
	if s.State == nil || m.Tick != s.Tick+1 {
		*s = Scene{From: max(m.Tick-1, 0)}
	}
	s.Moment = m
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
