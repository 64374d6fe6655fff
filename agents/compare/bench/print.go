package bench

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/markdown"
	"github.com/peekgym/peekgym/internal/printed"
)

func (r Row) overClock() agents.Estimate {
	if r.OverClock == nil {
		return agents.Unknown()
	}
	return *r.OverClock
}

func (t *Table) String() string {
	ranked := slices.Clone(t.Rows)
	slices.SortStableFunc(ranked, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Price, b.Price), a.Rank-b.Rank, cmp.Compare(b.DiscountedReturn.Mean, a.DiscountedReturn.Mean))
	})
	rows := [][]string{{"price", "rank", "agent", "runs", "discounted return", "over clock", "net return", "task return", "looks"}}
	for _, r := range ranked {
		rows = append(rows, []string{
			fmt.Sprint(r.Price), fmt.Sprint(r.Rank), printed.Name(r.Agent), fmt.Sprint(r.Runs),
			r.DiscountedReturn.String(), r.overClock().String(), r.Return.String(), r.TaskReturn.String(), r.Looks.String(),
		})
	}
	text := fmt.Sprintf("%s, %d episodes from seed %d. Agents are ranked, and compared with the clock, by discounted return.\n"+
		"The 95%% intervals have the error of both the training seeds and the episodes. Agents that differ by less share a rank.\n\n%s", t.Title, t.Episodes, t.Seed, markdown.Table(rows))
	if slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Runs == 1 && r.runs[0].Learns }) {
		text += "\nA learner with one run is measured as that one policy. To measure the learner, give it more --seeds.\n"
	}
	if slices.ContainsFunc(t.Rows, func(r Row) bool { return !r.Return.Known() }) {
		text += "\nAn empty return is that of a run saved by version 0.1, which did not keep plain sums. Evaluate it again to have them.\n"
	}
	return text
}

// CSV has a column for each estimate's mean and each end of its interval.
func (t *Table) CSV() []byte {
	heading := []string{"agent", "price", "runs"}
	for _, name := range append(gym.Measures[:], "over_clock") {
		heading = append(heading, name, name+"_low", name+"_high")
	}
	records := [][]string{append(heading, "rank", "objective")}
	for _, r := range t.Rows {
		record := []string{printed.Name(r.Agent), fmt.Sprint(r.Price), fmt.Sprint(r.Runs)}
		// A spreadsheet would run a name that starts like a formula.
		if strings.ContainsAny(record[0][:1], "=+-@") {
			record[0] = "'" + record[0]
		}
		estimates := r.Estimates()
		for _, e := range append(estimates[:], new(r.overClock())) {
			record = append(record, cell(e.Mean), cell(e.Low), cell(e.High))
		}
		records = append(records, append(record, fmt.Sprint(r.Rank), t.Objective))
	}
	var content bytes.Buffer
	_ = csv.NewWriter(&content).WriteAll(records) // A buffer cannot fail.
	return content.Bytes()
}

func cell(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
