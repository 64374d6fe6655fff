package belief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
)

// The kinds of graph.
const (
	// Whole is the solution's own policy.
	Whole = "whole"
	// Simplified is a smaller one, with a value of its own.
	Simplified = "simplified"
	// Opening is the first steps of the solution's policy.
	Opening = "opening"
)

// Graph is a policy for people: steps, and which follows each reading.
type Graph struct {
	Kind       string  `json:"kind"`
	StartValue float64 `json:"start_value"`
	// Start leads from what the reset shows to the first step.
	Start []Arrow `json:"start"`
	Steps []Step  `json:"steps"`
}

// Step is some ticks on which nothing is learnt until the last.
type Step struct {
	// Actions has one for each tick.
	Actions []any `json:"actions"`
	// Buys names the looks that end it.
	Buys []string `json:"buys"`
	// Next is empty where the episode ends.
	Next []Arrow `json:"next"`
}

// Arrow is some readings, and where they lead.
type Arrow struct {
	// Readings is empty if it is taken whatever is read.
	Readings []string `json:"readings"`
	// Step counts from 1. It is 0 for one that an opening leaves out.
	Step int `json:"step"`
	// Chance is how often the arrow is taken, or 0 if that is not known.
	Chance float64 `json:"chance"`
}

// mostSteps fit on a screen. A simplified policy need have no more than fewSteps, if that loses next to nothing.
const (
	mostSteps = 16
	fewSteps  = 8
)

func (a *answer) graph() *Graph {
	whole := a.draw(a.Controller)
	if whole.Kind == Whole {
		return whole
	}
	chosen := whole
	for _, sketch := range a.Sketches {
		g := a.draw(sketch)
		isEnough := chosen != whole && len(g.Steps) > fewSteps && a.Value-chosen.StartValue <= 1e-3*max(a.Value, -a.Value)
		if g.Kind == Whole && !isEnough {
			g.Kind, chosen = Simplified, g
		}
	}
	return chosen
}

// drawer cuts a controller into steps.
type drawer struct {
	*translation
	nodes []pomdp.Node
	// firsts has each step's first node, and numbers each such node's step.
	firsts  []int
	numbers map[int]int
	isWhole bool
}

func (t *translation) draw(c *pomdp.Controller) *Graph {
	d := &drawer{translation: t, nodes: c.Nodes, numbers: map[int]int{}, isWhole: true}
	g := &Graph{Kind: Whole, StartValue: c.Value, Start: d.arrows(c.Nodes[0], nil), Steps: []Step{}}
	for i := 0; i < len(d.firsts); i++ {
		g.Steps = append(g.Steps, d.step(d.firsts[i]))
	}
	if !d.isWhole {
		g.Kind = Opening
	}
	return g
}

func (d *drawer) step(first int) Step {
	names := dp.Labels(d.Model.Actions)
	step, passed := Step{Buys: []string{}}, map[int]bool{}
	for at := first; ; at = d.nodes[at].Branches[0].Next {
		node, played := d.nodes[at], d.act(d.nodes[at])
		step.Actions = append(step.Actions, names[played.control])
		for range played.ticks - 1 {
			step.Actions = append(step.Actions, names[d.follower(played.control)])
		}
		passed[at] = true
		elsewhere := func(b pomdp.Branch) bool { return b.Next != node.Branches[0].Next }
		if played.buys() || len(node.Branches) == 0 || slices.ContainsFunc(node.Branches, elsewhere) || passed[node.Branches[0].Next] {
			step.Buys = append(step.Buys, d.purchaseNames(played)...)
			step.Next = d.arrows(node, &played)
			return step
		}
	}
}

func (q *question) purchaseNames(a act) (names []string) {
	for i, accuracy := range a.given {
		name := cmp.Or(q.Gauges[i].Name, "look")
		if accuracy == 1 {
			names = append(names, name)
		} else if accuracy > 0 {
			names = append(names, fmt.Sprintf("%s (beta %.3g)", name, 1-accuracy))
		}
	}
	return names
}

// arrows joins the branches that lead to one step. The act is nil for the reset.
func (d *drawer) arrows(node pomdp.Node, played *act) []Arrow {
	arrows := []Arrow{}
	for _, branch := range node.Branches {
		step := d.number(branch.Next)
		i := slices.IndexFunc(arrows, func(a Arrow) bool { return a.Step == step })
		if i < 0 {
			i, arrows = len(arrows), append(arrows, Arrow{Step: step})
		}
		arrows[i].Chance += branch.Chance
		for _, reading := range branch.Readings {
			arrows[i].Readings = append(arrows[i].Readings, d.readingName(d.readings[reading], played))
		}
	}
	if len(arrows) == 1 {
		arrows[0].Readings = []string{}
	}
	return arrows
}

func (d *drawer) number(node int) int {
	if _, known := d.numbers[node]; !known {
		if len(d.firsts) == mostSteps {
			d.isWhole = false
			return 0
		}
		d.firsts = append(d.firsts, node)
		d.numbers[node] = len(d.firsts)
	}
	return d.numbers[node]
}

func (q *question) readingName(reading []int32, played *act) string {
	if played == nil && q.SeenAtReset {
		return q.Shown[reading[0]]
	}
	var words []string
	for source, shows := range reading {
		switch {
		case played == nil || !q.hears(*played, source):
		case shows == none:
			words = append(words, "(lost)")
		case q.Signal != nil:
			words = append(words, q.Signal.Names[shows])
		default:
			words = append(words, q.Gauges[source].Readings.Names[shows])
		}
	}
	return strings.Join(words, " & ")
}
