package dp

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/printed"
)

// mostShown is the most states that get a row each.
const mostShown = 64

// String lays the solution out as Hansen and Cohen's tables are, or for a large model sums it up.
func (s *Solution) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", s.heading())
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if len(s.Values) > mostShown {
		s.outline(table)
	} else {
		s.tabulate(table)
	}
	fmt.Fprintln(table)
	s.summarise(table)
	_ = table.Flush()
	return text.String()
}

func (s *Solution) heading() string {
	return fmt.Sprintf("%s, sensing=%s: the %s", s.title, s.Sensing, s.Question())
}

func (s *Solution) valueName() string {
	if s.Objective == Average {
		return "average a tick"
	}
	return "expected value"
}

func (s *Solution) tabulate(table io.Writer) {
	const across = 8
	rows := [][]string{{"state", "control action", "monitoring interval", s.valueName()}}
	narrow := len(s.Values) <= across
	for _, d := range s.States() {
		rows = append(rows, []string{Short(d.State), d.string(), d.Interval.String(), d.Value.string()})
		narrow = narrow && len(d.Actions) <= 1
	}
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
}

// outline describes the first decisions of a large model.
func (s *Solution) outline(w io.Writer) {
	takers := make([]int, len(s.header.Actions))
	least, greatest := math.Inf(1), math.Inf(-1)
	var intervals []Ticks
	for state, choice := range s.First() {
		if choice.Ticks != 0 {
			takers[choice.Controls[0]]++
			intervals = append(intervals, choice.Ticks)
			least, greatest = min(least, s.Values[state]), max(greatest, s.Values[state])
		}
	}
	fmt.Fprintf(w, "states\t%d, of which %d decide; the JSON form lists them\n", len(s.Values), len(intervals))
	if len(intervals) == 0 {
		return
	}
	if meet(least, greatest) {
		fmt.Fprintf(w, "%s\t%.6g in every one\n", s.valueName(), least)
	} else {
		fmt.Fprintf(w, "%s\t%.6g to %.6g\n", s.valueName(), least, greatest)
	}
	var taken []string
	for action, count := range takers {
		if count > 0 {
			taken = append(taken, fmt.Sprintf("%s in %d", Short(s.header.Actions[action]), count))
		}
	}
	fmt.Fprintf(w, "control action\t%s\n", firstFew(taken))
	if s.blind {
		slices.Sort(intervals)
		fmt.Fprintf(w, "monitoring interval\t%v to %v, median %v\n", intervals[0], intervals[len(intervals)-1], intervals[len(intervals)/2])
	}
	start, name := floats.MaxIdx(s.header.Starts), "the start"
	if s.header.Starts[start] < 1 {
		name = "the likeliest start"
	}
	d := s.decision(start, s.header.States[start], Labels(s.header.Actions))
	fmt.Fprintf(w, "%s, state %s\t%s, interval %v\n", name, Short(d.State), d.string(), d.Interval)
}

func firstFew(words []string) string {
	const few = 12
	if len(words) > few {
		return fmt.Sprintf("%s, and %d more", strings.Join(words[:few], ", "), len(words)-few)
	}
	return strings.Join(words, ", ")
}

var perWords = map[string]string{PerEpisode: "an episode", PerUnlimited: "with no time limit", PerDiscounted: "(discounted)", PerTick: "a tick"}

// Print writes rows of a table.
func (u *Usage) Print(w io.Writer) {
	var uses []string
	for _, use := range u.Actions {
		if use.Uses > 0 {
			uses = append(uses, Short(use.Action)+" "+use.Uses.amount())
		}
	}
	fmt.Fprintf(w, "expected %s\tlooks %s, fees %s", perWords[u.Per], u.Looks.amount(), u.Fees.amount())
	if len(uses) > 0 {
		fmt.Fprintf(w, "; %s", firstFew(uses))
	}
	fmt.Fprintln(w)
	if u.LongRun != nil {
		u.LongRun.Print(w)
	}
}

func (w Worth) amount() string {
	if math.IsInf(float64(w), 0) {
		return "infinite"
	}
	return fmt.Sprintf("%.4g", float64(w))
}

// Question says what the values are of.
func (s *Summary) Question() string {
	question := s.Objective + " return with no time limit"
	switch s.Objective {
	case Horizon:
		question = fmt.Sprintf("discounted return of %d ticks", s.MaxTicks)
	case Average:
		question = "average reward a tick in the long run"
	}
	if s.Cap != Never && s.Cap > 1 {
		question += fmt.Sprintf(", within max_interval=%d", s.Cap)
	}
	return question
}

// PrintValue writes a row of a table.
func (s *Summary) PrintValue(w io.Writer) {
	verdict := "optimal"
	if !s.Optimal {
		verdict = fmt.Sprintf("the best found; no policy exceeds %s", printed.AtLeast(s.UpperBound))
	}
	fmt.Fprintf(w, "value from the start\t%.6g\t%s\n", s.StartValue, verdict)
}

func (s *Solution) summarise(w io.Writer) {
	s.PrintValue(w)
	if s.blind {
		s.compare(w, "looking on every tick", s.EveryTick)
		if s.BestClock != nil {
			s.compare(w, s.bestClockName(), s.BestClock)
		}
	}
	if s.Expected != nil {
		fmt.Fprintln(w)
		s.Expected.Print(w)
	}
	if s.DependsOnStart {
		fmt.Fprintln(w, "\nThe average depends on the start: each state has its own.")
	}
	if s.blind {
		fmt.Fprint(w, s.advice())
	}
	if len(s.Schedule) > 1 {
		fmt.Fprintln(w, "\nThese are the first decisions. For those with n ticks left, solve with max_ticks=n.")
	}
}

func (s *Solution) bestClockName() string {
	name := "the best fixed period"
	if s.BestClock.Sampled {
		name = "the best of a sample of fixed periods"
	}
	if s.LastPeriod > 0 {
		name += " up to " + s.LastPeriod.String()
	}
	return name + ", " + s.BestClock.Period.String()
}

func (s *Solution) compare(w io.Writer, name string, c *Clock) {
	if c == nil {
		return
	}
	s.PrintRival(w, name, c.StartValue)
}

// PrintRival writes a row for the value of another policy.
func (s *Summary) PrintRival(w io.Writer, name string, value float64) {
	saving := s.StartValue - value
	if math.Abs(saving) <= 1e-9*math.Abs(s.StartValue) {
		saving = 0
	}
	fmt.Fprintf(w, "%s\t%.6g\tthis policy saves %.4g\n", name, value, saving)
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
	return Runs(d.Actions)
}

// Short is a name that is safe to print, and cut to fit a table.
func Short(name any) string { return printed.Name(fmt.Sprintf("%.60s", fmt.Sprint(name))) }

// Runs writes a string of controls with its repeats counted.
func Runs(actions []any) string {
	var words []string
	for start, end := 0, 1; start < len(actions); end++ {
		if end < len(actions) && actions[end] == actions[start] {
			continue
		}
		word := Short(actions[start])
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
