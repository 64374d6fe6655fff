package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/gym/tabular"
)

// Up to rowStates states stand in a row, and up to ringStates in a ring; more are cells of a grid.
const rowStates, ringStates = 7, 20

// hiddenY is the height of the line with the regime and the readings.
const hiddenY = 1.06

// diagram draws a tabular model: the states that a look tells apart, and the transitions of the latest action in the true regime.
type diagram struct {
	*tabular.Partial
	radius float64
	// columns is above 0 for a grid.
	columns int
	// believes is true if a belief is drawn under the marks.
	believes bool
}

func newDiagram(tables *tabular.Partial) *diagram {
	d := &diagram{Partial: tables}
	n := float64(len(tables.Shown))
	switch {
	case n <= rowStates:
		d.radius = min(0.15, 0.72/n)
	case n <= ringStates:
		d.radius = min(0.085, 1.2/n)
	default:
		d.columns = int(math.Ceil(math.Sqrt(n * 1.7)))
		d.radius = min(Wide/float64(d.columns), 0.82/math.Ceil(n/float64(d.columns)))
	}
	return d
}

func (d *diagram) angle(state int) float64 {
	return -2 * math.Pi * float64(state) / float64(len(d.Shown))
}

func (d *diagram) at(state int) Point {
	n := len(d.Shown)
	switch {
	case n <= rowStates:
		return Point{(float64(state) - float64(n-1)/2) * min(0.9, 2*Wide/float64(n)), 0}
	case n <= ringStates:
		return Point{0, -0.08}.Towards(d.angle(state), 0.68)
	default:
		return Point{d.radius * float64(2*(state%d.columns)+1-d.columns), 0.78 - d.radius*float64(2*(state/d.columns)+1)}
	}
}

func (d *diagram) DrawStage(c *Canvas) {
	if d.columns > 0 {
		d.drawGrid(c)
		return
	}
	for state, name := range d.Shown {
		c.Disc(Pale, d.at(state), d.radius)
		if d.Model.Terminal(state) {
			c.Ring(Ink, 0.012, d.at(state), d.radius)
		}
		if len(d.Shown) <= rowStates {
			c.Text(Ink, textSize, Point{d.at(state).X, -0.78}, Centre, c.Fit(name, textSize, 2.7/float64(len(d.Shown))))
			c.Line(Pale, 0.006, Point{d.at(state).X, -d.radius}, Point{d.at(state).X, -0.7})
			continue
		}
		side := Align(0.5 + 0.5*min(max(4*math.Sin(d.angle(state)), -1), 1))
		c.Text(Ink, 0.072, d.at(state).Towards(d.angle(state), d.radius+0.1), side, c.Fit(name, 0.072, 0.55))
	}
}

// drawGrid shades each state by its best reward, so that a large model keeps its shape.
func (d *diagram) drawGrid(c *Canvas) {
	best := slices.Repeat([]float64{math.Inf(-1)}, len(d.Shown))
	for state := range best {
		for action := range d.Model.Actions {
			best[state] = max(best[state], d.Model.Reward(state, action))
		}
	}
	low, high := slices.Min(best), slices.Max(best)
	half := d.radius
	if half > 4*c.Pixel() {
		half -= c.Pixel() / 2
	}
	for state, reward := range best {
		p := d.at(state)
		c.Box(Faded(Grey, 0.15+0.5*(high-reward)/(high-low+1e-300)), Point{p.X - half, p.Y - half}, Point{p.X + half, p.Y + half})
		d.nameCell(c, state)
	}
	c.Text(Grey, 0.072, Point{0, -0.95}, Centre, fmt.Sprintf("%d states, row by row; darker ones pay less", len(d.Shown)))
}

func (d *diagram) nameCell(c *Canvas, state int) {
	if d.radius > 0.085 {
		c.Text(Ink, 0.06, d.at(state), Centre, c.Fit(d.Shown[state], 0.06, 1.9*d.radius))
	}
}

func (d *diagram) Draw(c *Canvas, pen Pen, values []float64, control []float32) {
	if pen.Hollow {
		d.drawSample(c, pen, values)
		return
	}
	whole := d.Locate(values)
	regime, state := whole/len(d.Shown), whole%len(d.Shown)
	action := 0
	if control != nil {
		action = int(control[0])
	} else if d.Model.Idle != tabular.NoIdle {
		action = d.Model.Idle
	}
	d.drawTransitions(c, d.transitions(regime, state, action), state)
	d.mark(c, pen, state)
	c.Text(Ink, textSize, Point{-Wide, 0.95}, Left, c.Fit("state: "+d.Shown[state], textSize, 0.85))
	c.Text(Ink, textSize, Point{-0.5, 0.95}, Left, c.Fit("arrows: "+d.Model.Actions[action], textSize, 0.9))
	if d.Regimes != nil {
		c.Text(Ink, textSize, Point{-Wide, hiddenY}, Left, c.Fit("regime: "+d.Regimes[regime], textSize, 0.85))
	}
	if d.Signal != nil {
		c.Text(Ink, textSize, Point{Wide, hiddenY}, Right, c.Fit("signal: "+readingName(d.Signal, values[0]), textSize, 2*Wide))
	}
}

func (d *diagram) mark(c *Canvas, pen Pen, state int) {
	radius := d.radius
	if d.columns > 0 {
		radius = max(0.6*radius, 0.035)
	} else if d.believes && !pen.Hollow && len(d.Shown) > rowStates {
		radius *= 0.55
	}
	c.Mark(pen, d.at(state), radius)
}

// drawSample rings the state that was last seen, or else writes each sensor's last reading and rings those that are states.
func (d *diagram) drawSample(c *Canvas, pen Pen, values []float64) {
	if d.Gauges == nil {
		state := int(values[0])
		d.mark(c, pen, state)
		c.Text(Ink, textSize, Point{Wide, 0.95}, Right, c.Fit("last seen: "+d.Shown[state], textSize, 0.95))
		return
	}
	var readings []string
	for i, gauge := range d.Gauges {
		readings = append(readings, gauge.Name+": "+readingName(gauge.Readings, values[i]))
		if int(values[i]) < len(d.Shown) && slices.Equal(gauge.Readings.Names, d.Shown) {
			d.mark(c, pen, int(values[i]))
		}
	}
	room := 2 * Wide
	if d.Regimes != nil {
		room -= 0.9
	}
	c.Text(pen.Colour, textSize, Point{Wide, hiddenY}, Right, c.Fit(strings.Join(readings, "   "), textSize, room))
}

func readingName(readings *tabular.Readings, value float64) string {
	if int(value) == len(readings.Names) {
		return "none yet"
	}
	return readings.Names[int(value)]
}

// transition is an arrow to a likely successor.
type transition struct {
	from   int
	chance float64
	path   []Point
}

// width grows with the chance.
func (t transition) width() float64 { return 0.006 + 0.016*t.chance }

func (t transition) label() string { return fmt.Sprintf("%.2g", t.chance) }

const chanceText = 0.066

// transitions lists the present state's, and then, unless it is a grid, the others'.
func (d *diagram) transitions(regime, state, action int) []transition {
	all := d.leaving(regime, state, action)
	if d.columns > 0 {
		return all
	}
	for from := range d.Shown {
		if from != state {
			all = append(all, d.leaving(regime, from, action)...)
		}
	}
	return all
}

func (d *diagram) leaving(regime, from, action int) (all []transition) {
	const most = 8
	chances := map[int]float64{}
	for _, o := range d.Model.Outcomes(regime*len(d.Shown)+from, action) {
		chances[int(o.Next)%len(d.Shown)] += o.Probability
	}
	delete(chances, from)
	likeliest := slices.SortedFunc(maps.Keys(chances), func(a, b int) int { return cmp.Or(cmp.Compare(chances[b], chances[a]), a-b) })
	for _, to := range likeliest[:min(most, len(likeliest))] {
		if path := d.curve(d.at(from), d.at(to)); len(path) >= 2 {
			all = append(all, transition{from, chances[to], path})
		}
	}
	return all
}

func (d *diagram) drawTransitions(c *Canvas, all []transition, state int) {
	places := d.placeLabels(c, all)
	for i, t := range slices.Backward(all) {
		colour := Faded(Grey, 0.6)
		if t.from == state {
			colour = Ink
		}
		c.Arrow(colour, t.width(), t.path...)
		if place, ok := places[i]; ok {
			c.Text(colour, chanceText, place.Centre, Centre, t.label())
		}
	}
}

// placeLabels gives each arrow of a row a place for its chance that touches nothing, if there is one.
func (d *diagram) placeLabels(c *Canvas, all []transition) map[int]Rect {
	if len(d.Shown) > rowStates {
		return nil
	}
	var taken []Rect
	for state := range d.Shown {
		p := d.at(state)
		taken = append(taken, Rect{p, Point{2*d.radius + 0.1, 2*d.radius + 0.1}})
		taken = append(taken, Along(0.01, p, Point{p.X, -0.7})...)
	}
	// The states' names.
	taken = append(taken, Along(textSize, Point{-Wide, -0.78}, Point{Wide, -0.78})...)
	for _, t := range all {
		head := 1.5 * headSize(t.width())
		taken = append(taken, Along(t.width(), t.path...)...)
		taken = append(taken, Rect{t.path[len(t.path)-1], Point{head, head}})
	}
	places := map[int]Rect{}
	for i, t := range all {
		if place, ok := beside(t.path, Point{c.Width(t.label(), chanceText) + 0.02, chanceText}, taken); ok {
			places[i] = place
			taken = append(taken, place)
		}
	}
	return places
}

// curve bows to the left of its way, so that opposite arrows part. It leaves out what the states' discs would cover.
func (d *diagram) curve(from, to Point) (path []Point) {
	dx, dy := to.X-from.X, to.Y-from.Y
	clearance := 1.25 * d.radius
	bow := min(0.45, 0.2+0.14/math.Hypot(dx, dy))
	if len(d.Shown) > rowStates {
		bow = 0.12
		clearance = 1.2 * d.radius
	}
	if d.columns > 0 {
		clearance = 0.5 * d.radius
	}
	along := func(t float64) Point {
		rise := 4 * t * (1 - t) * bow
		return Point{from.X + t*dx - rise*dy, from.Y + t*dy + rise*dx}
	}
	for k := range 41 {
		p := along(float64(k) / 40)
		if min(math.Hypot(p.X-from.X, p.Y-from.Y), math.Hypot(p.X-to.X, p.Y-to.Y)) > clearance {
			path = append(path, p)
		}
	}
	return path
}
