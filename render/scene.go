package render

import "github.com/peekgym/peekgym/gym"

// Timeline is the most ticks that the timeline shows.
const Timeline = 400

// Scene is all that one frame shows. Adding to a copy leaves the original as it was,
// so earlier scenes of an episode can be kept.
type Scene struct {
	gym.Moment
	// TaskReturn, Cost and Looks are totals since tick From, which is 0 unless filming began later.
	TaskReturn, Cost float64
	Looks            int
	From             int64
	// accuracies ends with this tick's, and has at least the timeline's span of those since From.
	accuracies []float32
}

// Add moves the scene on by a moment.
func (s *Scene) Add(m gym.Moment) {
	if s.State == nil || m.Tick != s.Tick+1 {
		*s = Scene{From: max(m.Tick-1, 0)}
	}
	if s.Moment = m; m.Tick == 0 {
		return
	}
	s.TaskReturn, s.Cost = s.TaskReturn+m.Reward, s.Cost+m.Paid
	if m.Accuracy > 0 {
		s.Looks++
	}
	s.accuracies = append(s.accuracies[max(0, len(s.accuracies)-Timeline):], float32(m.Accuracy))
}

// age is the ticks since the last look, as far as the timeline knows.
func (s *Scene) age() (ticks int) {
	for ticks < len(s.accuracies) && s.accuracies[len(s.accuracies)-1-ticks] == 0 {
		ticks++
	}
	return ticks
}
