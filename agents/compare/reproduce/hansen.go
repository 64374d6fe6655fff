// Package reproduce computes the results of the two papers, and sets their figures beside ours.
package reproduce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/markdown"
)

// Row is a line of a table, as the paper prints it and as we find it.
type Row struct {
	Name  string   `json:"name"`
	Paper []string `json:"paper"`
	Ours  []string `json:"ours"`
}

// Table is one of the paper's tables.
type Table struct {
	Title string `json:"title"`
	Rows  []Row  `json:"rows"`
	// Agrees is true if every entry that our copy of the paper has equals ours.
	Agrees bool `json:"agrees"`
}

// HansenResult is Hansen and Cohen's tables, and the answer to their last question.
type HansenResult struct {
	Tables []Table `json:"tables"`
	Doubt  *Doubt  `json:"doubt"`
}

const missing = "?"

// Hansen solves the problems of Hansen and Cohen's Tables 1 and 2, and the one that they leave open.
func Hansen(ctx context.Context, catalog gym.Catalog) (*HansenResult, error) {
	var solutions []*dp.Solution
	for _, options := range []gym.Options{{}, {"cost": 1}, {"cost": 1, "sensing": "interval", "fee_timing": "start"}} {
		task, err := catalog.Task("Chain-v0", options)
		if err != nil {
			return nil, err
		}
		solution, err := dp.Solve(ctx, task, dp.Defaults())
		if err != nil {
			return nil, err
		}
		solutions = append(solutions, solution)
	}
	free, everyTick, monitored := solutions[0], solutions[1], solutions[2]
	action := func(d dp.Decision) string { return fmt.Sprint(d.Actions[0]) }
	interval := func(d dp.Decision) string { return fmt.Sprint(d.Interval) }
	value := func(d dp.Decision) string { return fmt.Sprintf("%.2f", d.Value) }
	tables := []Table{
		table("Table 1: monitoring on every tick",
			row("control action", "null null null null restart", free, action),
			row("monitoring interval", "1 1 1 1 1", free, interval),
			row("expected cost, without monitoring", "-1.06 -1.28 -1.77 -2.64 -4.06", free, value),
			row("expected cost, with monitoring", "-21.06 -21.28 -21.77 ? -24.06", everyTick, value)),
		table("Table 2: choosing the monitoring interval",
			row("control action", "null null null null restart", monitored, action),
			row("monitoring interval", "11 8 5 2 11", monitored, interval),
			row("expected cost, with monitoring", "-4.98 -5.70 -6.90 -8.44 -7.98", monitored, value)),
	}
	answer, err := doubt(ctx, catalog)
	if err != nil {
		return nil, err
	}
	return &HansenResult{tables, answer}, nil
}

func row(name, paper string, solution *dp.Solution, entry func(dp.Decision) string) Row {
	r := Row{Name: name, Paper: strings.Fields(paper)}
	for _, d := range solution.States() {
		r.Ours = append(r.Ours, entry(d))
	}
	return r
}

func table(title string, rows ...Row) Table {
	t := Table{title, rows, true}
	for _, r := range rows {
		t.Agrees = t.Agrees && slices.EqualFunc(r.Paper, r.Ours, func(paper, ours string) bool { return paper == ours || paper == missing })
	}
	return t
}

// Markdown writes the tables for people.
func (h *HansenResult) Markdown() string {
	var text strings.Builder
	text.WriteString("# Hansen and Cohen (1993)\n")
	for _, t := range h.Tables {
		rows := [][]string{{"state", "", "0", "1", "2", "3", "4"}}
		for _, r := range t.Rows {
			rows = append(rows, append([]string{r.Name, "paper"}, r.Paper...), append([]string{"", "ours"}, r.Ours...))
		}
		verdict := "Every entry agrees."
		if !t.Agrees {
			verdict = "Some entries differ."
		}
		fmt.Fprintf(&text, "\n## %s\n\n%s\n%s\n", t.Title, markdown.Table(rows), verdict)
	}
	text.WriteString("\nOur copy of the paper lacks the entry marked ?, and Figure 1. The chain's probabilities were\n" +
		"fitted to Table 1, so Table 2 is the independent check.\n")
	return text.String() + h.Doubt.markdown()
}
