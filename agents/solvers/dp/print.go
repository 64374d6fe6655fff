package dp

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/printed"
)

// String lays the solution out as Hansen and Cohen's tables are.
func (s *Solution) String() string {
	const across, shown = 8, 64
	var text strings.Builder
	fmt.Fprintf(&text, "%s, sensing=%s: the %s\n\n", s.title, s.Sensing, s.Question())
	rows := [][]string{{"state", "control action", "monitoring interval", "expected value"}}
	narrow := len(s.States) <= across
	for _, d := range s.States[:min(shown, len(s.States))] {
		rows = append(rows, []string{short(d.State), d.string(), d.Interval.String(), d.Value.string()})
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

// Question says what the values are of.
func (s *Solution) Question() string {
	question := s.Objective + " return with no time limit"
	if s.Objective == Horizon {
		question = fmt.Sprintf("discounted return of %d ticks", s.MaxTicks)
	}
	if s.Cap != Never && s.blind {
		question += fmt.Sprintf(", within max_interval=%d", s.Cap)
	}
	return question
}

func (s *Solution) summarise(w io.Writer) {
	verdict := "optimal"
	if !s.Optimal {
		verdict = fmt.Sprintf("the best found; no policy exceeds %s", printed.AtLeast(s.UpperBound))
	}
	fmt.Fprintf(w, "value from the start\t%.6g\t%s\n", s.StartValue, verdict)
	if s.blind {
		s.compare(w, "looking on every tick", s.EveryTick)
		if c := s.BestClock; c != nil {
			s.compare(w, "the best fixed period, "+c.Period.String(), c)
		}
		fmt.Fprint(w, s.advice())
	}
	if len(s.Schedule) > 1 {
		fmt.Fprintln(w, "\nThese are the first decisions. For those with n ticks left, solve with max_ticks=n.")
	}
}

func (s *Solution) compare(w io.Writer, name string, c *Clock) {
	if c == nil {
		return
	}
	saving := s.StartValue - c.StartValue
	if math.Abs(saving) <= 1e-9*math.Abs(s.StartValue) {
		saving = 0
	}
	fmt.Fprintf(w, "%s\t%.6g\tthis policy saves %.4g\n", name, c.StartValue, saving)
}

// advice says how the policy stands to the option max_interval.
func (s *Solution) advice() string {
	switch {
	case s.AtMaxInterval:
		return "\nSome intervals sit on the bound max_interval: solve without it to see what longer ones gain.\n"
	case s.Cap != Never || s.mayNeverLook:
		return ""
	case s.MaxInterval == Never:
		return "\nIn some states it never looks again. To play it, use sensing=skip, or a max_interval above max_ticks.\n"
	case s.MaxInterval > gym.MaxInterval:
		return fmt.Sprintf("\nIts longest interval, %d, is above any max_interval. To play it, use sensing=skip.\n", s.MaxInterval)
	}
	return fmt.Sprintf("\nA max_interval of %d or more plays it.\n", s.MaxInterval)
}

// string has four decimals, unless that would show too few digits or too many.
func (w Worth) string() string {
	switch size := math.Abs(float64(w)); {
	case math.IsNaN(size):
		return "-"
	case size > 0 && size < 0.01 || size >= 100:
		return fmt.Sprintf("%.6g", float64(w))
	}
	return fmt.Sprintf("%.4f", float64(w))
}

func (d Decision) string() string {
	switch {
	case math.IsNaN(float64(d.Value)):
		return "(unreachable)"
	case d.Interval == 0:
		return "(terminal)"
	}
	return runs(d.Actions)
}

func short(name any) string { return printed.Name(fmt.Sprintf("%.60s", fmt.Sprint(name))) }

// runs writes a string of controls with its repeats counted.
func runs(actions []any) string {
	var words []string
	for start, end := 0, 1; start < len(actions); end++ {
		if end < len(actions) && actions[end] == actions[start] {
			continue
		}
		word := short(actions[start])
		if end-start > 1 {
			word += fmt.Sprintf("*%d", end-start)
		}
		words, start = append(words, word), end
	}
	if len(words) > 12 {
		words = append(words[:12], "...")
	}
	return strings.Join(words, " ")
}
