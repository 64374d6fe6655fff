package dp

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/peekgym/peekgym/internal/printed"
)

// mostSteps is the most decisions that fit on a row.
const mostSteps = 8

// String has a row for each range.
func (p *Prices) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, by the price of a look\n\n", p.heading)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	brief := slices.ContainsFunc(p.Ranges, func(r PriceRange) bool { return len(r.Plan) == 0 || len(r.Plan) > mostSteps })
	last := "plan (state: action/interval)"
	switch {
	case brief:
		last = "states changed"
	case p.Objective == Horizon:
		last = "first decision (state: action/interval)"
	}
	fmt.Fprintf(table, "from\tto\tvalue from\tvalue to\tlooks %s\t%s\n", perWords[p.Ranges[0].Per], last)
	loss := 0.0
	for i, r := range p.Ranges {
		plan := r.plan()
		if brief && i == 0 {
			plan = "-"
		} else if brief {
			plan = fmt.Sprint(r.Changed)
		}
		fmt.Fprintf(table, "%.6g\t%.6g\t%.6g\t%.6g\t%s\t%s\n", r.From, r.To, r.ValueFrom, r.ValueTo, r.Looks.amount(), plan)
		loss = max(loss, r.Loss)
	}
	_ = table.Flush()
	if p.Merged {
		text.WriteString("\nThere are more plans than these: the least different were merged. A narrower range of prices shows them.\n")
	}
	if !p.Optimal {
		text.WriteString("\nThese are the best plans found; not all are proved optimal.\n")
	}
	if loss > 0 {
		fmt.Fprintf(&text, "No plan beats the one shown by more than %s.\n", printed.AtLeast(loss))
	}
	return text.String()
}

func (r PriceRange) plan() string {
	var steps []string
	for _, step := range r.Plan {
		steps = append(steps, fmt.Sprintf("%s: %s/%v", Short(step.State), Runs(step.Actions), step.Interval))
	}
	return strings.Join(steps, ", ")
}
