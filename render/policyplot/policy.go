// Package policyplot draws a solver's policy: its steps, and which follows each reading.
package policyplot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents/solvers"
	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/printed"
	"github.com/peekgym/peekgym/render"
)

// mostStates is the largest model whose exact policy is drawn.
const mostStates = 64

// Check says, before a task is solved, why its policy could not be drawn.
func Check(task *gym.Task) error {
	model := tabular.Whole(task.Dynamics)
	if model == nil || solvers.OnBeliefs(task) || len(model.States) <= mostStates {
		return nil
	}
	return gym.Errorf(gym.BadOption, "a picture shows the decisions of at most %d states, and %s has %d; leave the picture out",
		mostStates, task.Title(), len(model.States)).In("picture")
}

// PNG draws the solution of a task that passes Check. With two regimes, the intervals against the belief stand above the steps.
func PNG(ctx context.Context, task *gym.Task, solution solvers.Solution) ([]byte, error) {
	s, err := layOut(task, solution)
	if err != nil {
		return nil, err
	}
	width, height := s.pixels()
	// The pixels, and as much again for their encoding.
	if err := gym.ReserveOf(ctx)(2 * 4 * width * height); err != nil {
		return nil, err
	}
	return render.PNG(s.paint()), nil
}

func layOut(task *gym.Task, solution solvers.Solution) (*sheet, error) {
	s, brief := newSheet(), solution.Brief()
	title := dp.Short(task.Title())
	if !task.Description.Signal {
		title += ", sensing=" + brief.Sensing
	}
	s.paragraph(render.Ink, titleText, title)
	verdict := "which is optimal"
	if !brief.Optimal {
		verdict = "the best found; no policy exceeds " + printed.AtLeast(brief.UpperBound)
	}
	s.paragraph(render.Ink, text, fmt.Sprintf("The %s is %.6g, %s.", brief.Question(), brief.StartValue, verdict))
	switch solution := solution.(type) {
	case *dp.Solution:
		s.addExact(solution, task)
	case *belief.Solution:
		return s, s.addOnBeliefs(&solution.Report)
	}
	return s, nil
}

func (s *sheet) addOnBeliefs(r *belief.Report) error {
	if r.Graph == nil {
		return gym.Errorf(gym.BadOption, "the solution was made without its graph, so it has no picture").In("picture")
	}
	if r.Intervals != nil {
		chart, err := IntervalChart(r.Intervals).Image()
		if err != nil {
			return err
		}
		s.addChart(chart)
	}
	switch r.Graph.Kind {
	case belief.Simplified:
		s.paragraph(render.Ink, text, fmt.Sprintf("The policy has %d nodes. This is a simplified one, worth %.6g.", r.Nodes, r.Graph.StartValue))
	case belief.Opening:
		s.paragraph(render.Ink, text, fmt.Sprintf("The policy has %d nodes. This is only its opening; … is a step that is left out.", r.Nodes))
	}
	s.paragraph(render.Grey, text, "A step lists its actions, then any looks that it buys. What is then read points to the next step.")
	s.addGraph(r.Graph)
	return nil
}

// addExact gives the states that share a decision one arrow.
func (s *sheet) addExact(solution *dp.Solution, task *gym.Task) {
	var choices []choice
	for _, d := range solution.States() {
		if d.Interval == 0 {
			continue
		}
		does := decisionText(d, task)
		i := slices.IndexFunc(choices, func(c choice) bool { return c.does == does })
		if i < 0 {
			i, choices = len(choices), append(choices, choice{does: does, looks: d.Interval != dp.Never})
		}
		choices[i].states = append(choices[i].states, dp.Short(d.State))
	}
	if len(solution.Schedule) > 1 {
		s.paragraph(render.Ink, text, "These are only the first decisions: they change as the time limit nears.")
	}
	s.paragraph(render.Grey, text, "Follow the arrow of the state that was seen.")
	s.addChoices(choices)
}

func decisionText(d dp.Decision, task *gym.Task) string {
	actions := dp.Runs(d.Actions)
	switch {
	case d.Interval == dp.Never:
		return actions + "; never look again"
	case task.Sight.Direct:
		return actions
	case d.Interval == 1:
		return actions + "; look after 1 tick"
	}
	return fmt.Sprintf("%s; look after %d ticks", actions, d.Interval)
}

func listed(names []string) string {
	var safe []string
	for _, name := range names {
		safe = append(safe, dp.Short(name))
	}
	return strings.Join(safe, ", ")
}
