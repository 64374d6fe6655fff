package dp

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// String lays the solution out as Hansen and Cohen's tables are.
func (s *Solution) String() string {
	const across, shown = 8, 64
	var text strings.Builder
	fmt.Fprintf(&text, "%s, sensing=%s\n\n", s.Task, s.Sensing)
	rows := [][]string{{"state", "control action", "monitoring interval", "expected value"}}
	narrow := len(s.States) <= across
	for _, d := range s.States[:min(shown, len(s.States))] {
		rows = append(rows, []string{Printable(d.State), runs(d.Actions), fmt.Sprint(d.Interval), fmt.Sprintf("%.4f", d.Value)})
		narrow = narrow && len(d.Actions) <= 1
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if narrow {
		for field := range rows[0] {
			for _, row := range rows {
				fmt.Fprint(table, row[field], "\t")
			}
			fmt.Fprintln(table)
		}
	} else {
		for _, row := range rows {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row[0], row[2], row[3], row[1])
		}
	}
	if len(s.States) > shown {
		fmt.Fprintf(table, "and %d more states, which the JSON form lists\n", len(s.States)-shown)
	}
	fmt.Fprintln(table)
	s.summarise(table)
	_ = table.Flush()
	return text.String()
}

func (s *Solution) summarise(w io.Writer) {
	verdict := "optimal"
	if !s.Optimal {
		verdict = fmt.Sprintf("the best found; no policy exceeds %.6g", s.UpperBound)
	}
	fmt.Fprintf(w, "value from the start\t%.6g\t%s\n", s.StartValue, verdict)
	if s.Sensing == "full" {
		return
	}
	if c := s.EveryTick; c != nil {
		fmt.Fprintf(w, "looking on every tick\t%.6g\tthis policy saves %.4g\n", c.StartValue, s.saving(c))
	}
	if c := s.BestClock; c != nil {
		fmt.Fprintf(w, "the best fixed period, %d\t%.6g\tthis policy saves %.4g\n", c.Period, c.StartValue, s.saving(c))
	}
	if s.AtMaxInterval {
		fmt.Fprintln(w, "\nSome intervals sit on the bound max_interval: a larger one may do better.")
	}
}

func (s *Solution) saving(c *Clock) float64 {
	if saving := s.StartValue - c.StartValue; saving > 1e-9*math.Abs(s.StartValue) {
		return saving
	}
	return 0
}

// Printable quotes a name that holds a tab, an escape or another control character.
func Printable(name any) string {
	text := fmt.Sprint(name)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// runs writes a string of controls with its repeats counted.
func runs(actions []any) string {
	var words []string
	for start, end := 0, 1; start < len(actions); end++ {
		if end < len(actions) && actions[end] == actions[start] {
			continue
		}
		word := Printable(actions[start])
		if end-start > 1 {
			word += fmt.Sprintf("*%d", end-start)
		}
		words, start = append(words, word), end
	}
	if text := strings.Join(words, " "); len(words) <= 12 {
		return cmp.Or(text, "(terminal)")
	}
	return strings.Join(words[:12], " ") + " ..."
}
