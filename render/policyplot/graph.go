package policyplot

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/render"
)

const (
	// mostWired is the most arrows that an eye can follow to their steps. More name them instead.
	mostWired = 32
	// The widest that a step's text and an arrow's label may be.
	stepWidth, labelWidth = 1.9, 1.9
	laneWidth             = 0.1
)

// colours help to follow the arrows into one step; the dots say the same.
var colours = []color.NRGBA{render.Blue, render.Orange, render.Green, {R: 204, G: 121, B: 167, A: 255}, render.Ink, {R: 86, G: 180, B: 233, A: 255}}

// node is the start, which is number 0, or a step.
type node struct {
	block
	exits []exit
}

// exit is an arrow. It leads to 0 if its step is left out.
type exit struct {
	block
	to int
}

func (s *sheet) addGraph(g *belief.Graph) {
	nodes := []node{s.node("start", g.Start)}
	for i, step := range g.Steps {
		words := fmt.Sprintf("step %d: %s", i+1, step.Text())
		if len(step.Next) == 0 {
			words += "; the end"
		}
		nodes = append(nodes, s.node(words, step.Next))
	}
	arrows, width := 0, 0.0
	for _, n := range nodes {
		arrows += len(n.exits)
		width = max(width, n.width+2*gap)
	}
	s.row(gap)
	if arrows <= mostWired {
		s.addWired(nodes, width)
	} else {
		s.addTable(nodes, width)
	}
}

func (s *sheet) node(words string, arrows []belief.Arrow) node {
	n := node{block: s.wrap(words, text, stepWidth)}
	for _, a := range arrows {
		n.exits = append(n.exits, exit{s.wrap(listed(a.Readings), text, labelWidth), a.Step})
	}
	return n
}

// addWired stacks the steps. Each arrow has a level of its own, and joins an upright lane that leads into its step.
// Labels stand left of all lanes, so no line can cross one.
func (s *sheet) addWired(nodes []node, width float64) {
	edge, lanes := margin+width, margin+width+4*gap
	entries, sources := make([]float64, len(nodes)), make([][]render.Point, len(nodes))
	colour := func(step int) color.NRGBA { return colours[(step+len(colours)-1)%len(colours)] }
	for i, n := range nodes {
		top := s.bottom
		if i > 0 {
			entries[i] = s.row(lineHeight + gap/2)
		}
		for _, e := range n.exits {
			from := at(edge, s.row(e.height+gap/2))
			end := s.labelled(e.block, colour(e.to), from)
			if e.to == 0 {
				end.X = s.pointTo(0, colour(0), end)
			}
			sources[e.to] = append(sources[e.to], end)
			lanes = max(lanes, end.X+2*gap)
		}
		s.bottom = min(s.bottom, top-n.height-gap)
		s.box(n.block, margin, width, top, s.bottom)
		s.row(1.5 * gap)
	}
	for step := 1; step < len(nodes); step++ {
		x, high, low := lanes+laneWidth*float64(step-1), entries[step], entries[step]
		for _, from := range sources[step] {
			s.line(colour(step), from, at(x, from.Y))
			s.dots = append(s.dots, dot{at(x, from.Y), colour(step)})
			high, low = max(high, from.Y), min(low, from.Y)
		}
		s.line(colour(step), at(x, high), at(x, low))
		s.dots = append(s.dots, dot{at(x, entries[step]), colour(step)})
		s.arrow(colour(step), at(x, entries[step]), at(edge, entries[step]))
	}
}

// pointerWidth is that of a short arrow, and of the number that it points to.
const pointerWidth, numberWidth = 0.16, 0.22

// pointTo draws a short arrow to a step's number, and returns where that ends.
func (s *sheet) pointTo(step int, colour color.NRGBA, from render.Point) float64 {
	name := fmt.Sprint(step)
	if step == 0 {
		name = "…"
	}
	tip := at(from.X+pointerWidth, from.Y)
	s.arrow(colour, from, tip)
	s.box(s.wrap(name, text, numberWidth), tip.X, numberWidth, tip.Y+lineHeight/2, tip.Y-lineHeight/2)
	return tip.X + numberWidth
}

// addTable gives each step a row, in which its arrows stand in columns and point to numbers.
func (s *sheet) addTable(nodes []node, width float64) {
	widest := 0.0
	for _, n := range nodes {
		for _, e := range n.exits {
			widest = max(widest, e.width)
		}
	}
	column := widest + pointerWidth + numberWidth + 3*gap
	across := max(2, int((pageWidth-width)/column))
	for _, n := range nodes {
		top := s.bottom
		for exits := range slices.Chunk(n.exits, across) {
			height := 0.0
			for _, e := range exits {
				height = max(height, e.height)
			}
			y := s.row(height + gap)
			for i, e := range exits {
				end := margin + width + 2.4*gap + widest + column*float64(i)
				s.write(e.block, render.Ink, end-e.width, y)
				s.pointTo(e.to, render.Blue, at(end+0.6*gap, y))
			}
		}
		s.bottom = min(s.bottom, top-n.height-gap)
		s.box(n.block, margin, width, top, s.bottom)
		s.row(gap)
	}
}

// choice is a decision of an exact policy, and the states in which it is made.
type choice struct {
	states []string
	does   string
	looks  bool
}

// addChoices fans out from one look, to which every decision that looks again leads back.
func (s *sheet) addChoices(choices []choice) {
	var labels, boxes []block
	widestLabel, width := 0.0, 0.0
	for _, c := range choices {
		label, box := s.wrap(listed(c.states), text, labelWidth), s.wrap(c.does, text, 1.5*stepWidth)
		labels, boxes = append(labels, label), append(boxes, box)
		widestLabel, width = max(widestLabel, label.width), max(width, box.width+2*gap)
	}
	s.row(gap)
	look, top := s.wrap("see the state", text, stepWidth), s.bottom
	home := at(margin+look.width+2*gap, s.row(look.height+gap))
	s.box(look, margin, home.X-margin, top, s.bottom)
	trunk := at((margin+home.X)/2, s.bottom)
	left := trunk.X + widestLabel + 7*gap
	back := left + width + 3*gap
	lowest, lowestBack := trunk.Y, home.Y
	for i, c := range choices {
		s.row(gap)
		lowest = s.row(max(labels[i].height, boxes[i].height) + gap)
		s.arrow(render.Blue, s.labelled(labels[i], render.Blue, at(trunk.X, lowest)), at(left, lowest))
		half := (boxes[i].height + gap) / 2
		s.box(boxes[i], left, width, lowest+half, lowest-half)
		if c.looks {
			lowestBack = lowest
			s.line(render.Grey, at(left+width, lowest), at(back, lowest))
		}
	}
	s.line(render.Blue, trunk, at(trunk.X, lowest))
	if lowestBack < home.Y {
		s.arrow(render.Grey, at(back, lowestBack), at(back, home.Y), home)
	}
}
