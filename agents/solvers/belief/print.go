package belief

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
)

// String lays the solution out for people.
func (s *Solution) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, sensing=%s: the %s\n\n", s.title, s.Sensing, s.Question())
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if s.Intervals != nil {
		s.Intervals.print(table)
	}
	if s.Graph != nil && (s.Intervals == nil || s.Graph.Kind != Opening) {
		s.Graph.print(table, s.Nodes)
	}
	s.PrintValue(table)
	s.printRivals(table)
	if s.Expected != nil {
		fmt.Fprintln(table)
		s.Expected.Print(table)
	}
	fmt.Fprint(table, s.advice())
	_ = table.Flush()
	return text.String()
}

func (t *Intervals) print(w io.Writer) {
	shown := []int{0, 2, 5, 10, 15, chanceSteps}
	fmt.Fprintf(w, "The action and the interval on seeing a state, by the chance that the regime is %s:\n\nstate", dp.Short(t.Regime))
	for _, i := range shown {
		fmt.Fprintf(w, "\t%g", t.Chances[i])
	}
	for _, row := range t.States {
		fmt.Fprintf(w, "\n%s", dp.Short(row.State))
		for _, i := range shown {
			fmt.Fprintf(w, "\t%s %v", dp.Short(row.Actions[i]), row.Intervals[i])
		}
	}
	fmt.Fprint(w, "\n\n")
}

func (g *Graph) print(w io.Writer, nodes int) {
	switch g.Kind {
	case Simplified:
		fmt.Fprintf(w, "The policy has %d nodes. This simpler one is worth %.6g:\n\n", nodes, g.StartValue)
	case Opening:
		fmt.Fprintf(w, "The policy has %d nodes. It begins:\n\n", nodes)
	}
	fmt.Fprintln(w, "step\tdo\tthen")
	fmt.Fprintf(w, "start\t\t%s\n", arrowsText(g.Start))
	for i, step := range g.Steps {
		fmt.Fprintf(w, "%d\t%s\t%s\n", i+1, step.Text(), arrowsText(step.Next))
	}
	fmt.Fprintln(w)
}

// Text says what the step does.
func (s Step) Text() string {
	parts := []string{dp.Runs(s.Actions)}
	for _, name := range s.Buys {
		parts = append(parts, dp.Short(name))
	}
	return strings.Join(parts, ", ")
}

// Text names the arrow's first few readings.
func (a Arrow) Text() string {
	const few = 4
	var names []string
	for _, reading := range a.Readings[:min(few, len(a.Readings))] {
		names = append(names, dp.Short(reading))
	}
	if len(a.Readings) > few {
		names[few-1] = fmt.Sprintf("%d more", len(a.Readings)-few+1)
	}
	return strings.Join(names, ", ")
}

func arrowsText(arrows []Arrow) string {
	if len(arrows) == 0 {
		return "the end"
	}
	var parts []string
	for _, a := range arrows {
		target := fmt.Sprint(a.Step)
		if a.Step == 0 {
			target = "..."
		}
		parts = append(parts, strings.TrimSpace(a.Text()+" -> "+target))
	}
	return strings.Join(parts, "; ")
}

func (s *Solution) printRivals(w io.Writer) {
	if c := s.BestClock; c != nil && c.Period != dp.Never {
		name := fmt.Sprintf("the best fixed period found, %d", c.Period)
		if len(s.Schedule) > 0 {
			var names []string
			for _, sensor := range s.Schedule {
				names = append(names, dp.Short(sensor))
			}
			name += ", with " + strings.Join(names, " and ")
		}
		s.PrintRival(w, name, c.StartValue)
	}
	if s.Unseeing != nil {
		s.PrintRival(w, "never looking", *s.Unseeing)
	}
	for _, regime := range s.Regimes {
		s.PrintRival(w, "trusting the regime "+dp.Short(regime.Name), regime.StartValue)
	}
	for _, sensor := range s.Sensors {
		fmt.Fprintf(w, "without %s\t%.6g\tit is worth %.4g", dp.Short(sensor.Name), sensor.Without, sensor.Worth)
		if sensor.Most-sensor.Least > 0.01*sensor.Worth && sensor.Most > 1e-4*max(s.StartValue, -s.StartValue) {
			fmt.Fprintf(w, ", and surely %.3g to %.3g", sensor.Least, sensor.Most)
		}
		fmt.Fprintln(w)
	}
}

func (s *Solution) advice() string {
	var lines []string
	switch s.Stopped {
	case pomdp.Interrupted:
		lines = append(lines, "The search was interrupted. Both bounds hold.")
	case pomdp.OutOfMemory:
		lines = append(lines, "The search used all the memory that it may have. Both bounds hold.")
	case pomdp.OutOfBudget:
		lines = append(lines, "A larger budget would bring the bounds closer.")
	}
	if s.AtMaxInterval {
		lines = append(lines, "Some intervals sit on the bound max_interval: solve without it to see what longer ones gain.")
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(slices.Concat([]string{""}, lines, []string{""}), "\n")
}
