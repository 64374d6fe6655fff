package render

import (
	"cmp"
	"fmt"
	"image/color"

	"github.com/peekgym/peekgym/gym"
)

const (
	// The timeline's foot, and the height of an exact look's bar where there is one row.
	timelineY, barHeight = -1.41, 0.17
	// Each named sensor has a row. The stage shrinks to make room for more than freeRows.
	rowHeight, freeRows, mostRows = 0.085, 3, 12
	smallText                     = 0.072
)

// The colours of a look that is on its way, and of one that was lost.
var late, lost = Faded(Orange, 0.4), Grey

// timeline draws each sensor's looks.
type timeline struct {
	task *gym.Task
	rows int
	// The bars lie between left and right, and an exact look's is so high.
	left, right, height float64
}

func newTimeline(task *gym.Task) timeline {
	if !task.Sight.Named() {
		return timeline{task, 1, -Wide, Wide, barHeight}
	}
	return timeline{task, min(len(task.Sight.Sensors), mostRows), -Wide + 0.52, Wide - 0.33, rowHeight - 0.025}
}

// overflow is the height that it takes from the stage.
func (t timeline) overflow() float64 { return rowHeight * float64(max(t.rows-freeRows, 0)) }

// foot is the height of a row. The first sensor's is on top.
func (t timeline) foot(row int) float64 { return timelineY + rowHeight*float64(t.rows-1-row) }

func (t timeline) drawBackdrop(c *Canvas) {
	sight := &t.task.Sight
	for row := range t.rows {
		y := t.foot(row)
		c.Box(Pale, Point{t.left, y - 0.012}, Point{t.right, y})
		if sight.Named() {
			c.Text(Ink, smallText, Point{-Wide, y + t.height/2}, Left, c.Fit(sight.Sensors[row].Name, smallText, 0.49))
		}
	}
	c.Text(Grey, smallText, Point{-Wide, timelineY - 0.08}, Left, t.caption())
}

func (t timeline) caption() string {
	sight := &t.task.Sight
	switch {
	case t.task.Description.Signal:
		return "a bar is a signal"
	case len(sight.Sensors) > t.rows:
		return fmt.Sprintf("the first %d of %d sensors", t.rows, len(sight.Sensors))
	case sight.Delay > 0 && sight.Lossy:
		return "a pale look is on its way, a grey one lost"
	case sight.Delay > 0:
		return "a bar is a look, pale while on its way"
	case sight.Lossy:
		return "a bar is a look, grey if it was lost"
	case sight.Action.Has(gym.RoleBeta):
		return "a bar's height is its look's accuracy"
	}
	return "a bar is a look, and a gap a miss"
}

func (t timeline) draw(c *Canvas, s *Scene) {
	shown := min(cmp.Or(t.task.Rules.MaxTicks, Timeline), Timeline)
	first := max(0, s.Tick-int64(shown))
	step := (t.right - t.left) / float64(shown)
	at := func(tick int64) float64 { return t.left + step*float64(tick-first) }
	for row := range t.rows {
		y := t.foot(row)
		for ago := min(s.remembered(), int(s.Tick-first)) - 1; ago >= 0; ago-- {
			accuracy := float64(s.mark(row, ago).accuracy)
			if accuracy == 0 {
				continue
			}
			end := s.Tick - int64(ago)
			right := max(at(end), at(end-1)+c.Pixel())
			c.Box(t.fate(s, row, ago), Point{at(end - 1), y}, Point{right, y + t.height*accuracy})
		}
		c.Box(Grey, Point{at(max(first, s.From)), y - 0.012}, Point{at(s.Tick), y})
		if t.task.Sight.Named() {
			c.Text(Ink, smallText, Point{Wide, y + t.height/2}, Right, fmt.Sprint("age ", t.age(s, row)))
		}
	}
	now := at(s.Tick)
	c.Box(Ink, Point{now, timelineY - 0.012}, Point{now + max(0.008, c.Pixel()), t.foot(0) + t.height + 0.03})
}

// fate is the colour of a look that was taken so many ticks ago.
func (t timeline) fate(s *Scene, sensor, ago int) color.NRGBA {
	delay := t.task.Sight.Delay
	switch {
	case ago < delay:
		return late
	case s.mark(sensor, ago-delay).arrived:
		return Orange
	}
	return lost
}

// age also asks the observation, which remembers further back than the scene, but may have a cap.
func (t timeline) age(s *Scene, sensor int) int {
	age := s.age(sensor, t.task.Sight.Delay)
	if shown := t.shown(s, gym.RoleAge); sensor < len(shown) {
		return max(age, int(shown[sensor]))
	}
	return age
}

// shown returns the values of the observation's fields that have a role.
func (t timeline) shown(s *Scene, role gym.Role) (values []float64) {
	added := t.task.Sight.Observation.Fields[t.task.Description.Observation.Width():]
	for i, value := range s.Shown {
		if added[i].Role == role {
			values = append(values, value)
		}
	}
	return values
}
