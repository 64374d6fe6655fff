package bench

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// Run is one policy's evaluation. Python's Evaluation.save writes the same fields.
type Run struct {
	Version int               `json:"version"`
	Task    string            `json:"task"`
	Options gym.StoredOptions `json:"options"`
	Agent   string            `json:"agent"`
	// ID is the same only for copies of one run, and Recipe for the runs of a sweep that differ only in their training seed.
	ID     string `json:"id"`
	Recipe string `json:"recipe,omitempty"`
	Learns bool   `json:"learns,omitempty"`
	// Episode i was seeded Seed+i. A measure that is not known has no column.
	Seed   uint64       `json:"seed"`
	Totals gym.Totals   `json:"totals"`
	Curve  []CurvePoint `json:"curve,omitempty"`
}

// CurvePoint is the objective after some steps of training.
type CurvePoint struct {
	Steps            int     `json:"steps"`
	DiscountedReturn float64 `json:"discounted_return"`
}

func runID(recipe string, seed any) string { return fmt.Sprint(recipe, "-", seed) }

// option reads one of a run's options, which may still be text. It is nil if there is none.
func (r Run) option(name string) (value any) {
	text, _ := json.Marshal(r.Options[name])
	_ = json.Unmarshal(text, &value)
	return value
}

func (r Run) price() float64 { return r.option("cost").(float64) }

func (r Run) episodes() int { return len(r.Totals.DiscountedReturn) }

// Load reads a run.
func Load(path string) (run Run, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return run, err
	}
	err = json.Unmarshal(content, &run)
	_, priced := run.option("cost").(float64)
	switch {
	case run.Version > agents.EvaluationVersion:
		return run, fmt.Errorf("%s has format version %d, and this peekgym reads up to %d", path, run.Version, agents.EvaluationVersion)
	case err != nil || !priced || run.Agent == "" || (&agents.Episodes{Totals: run.Totals}).Check() != nil:
		return run, fmt.Errorf("%s is not a saved evaluation: write it with peekgym.evaluate(...).save(path)", path)
	case run.Version == 0:
		run.migrateFirstFormat(filepath.Base(path), content)
	}
	return run, nil
}

// runName matches the name of a sweep's run, with its training seed and its recipe.
var runName = regexp.MustCompile(`-(\d+)-([0-9a-f]{12})\.json$`)

// migrateFirstFormat keeps what is still right in a run of the first format. That format summed decisions, each
// discounted within itself, and its curves were of that sum. Only a file's name told a sweep's runs apart.
func (r *Run) migrateFirstFormat(name string, content []byte) {
	discounted := r.option("discount") != 1.0
	sensing := r.option("sensing")
	if discounted && (sensing == "interval" || sensing == "plan") {
		r.Totals.Return = nil
		r.Totals.TaskReturn = nil
		r.Totals.Cost = nil
	}
	r.ID = fmt.Sprintf("%x", sha256.Sum256(content))
	r.Learns = r.Curve != nil
	if parts := runName.FindStringSubmatch(name); parts != nil {
		r.Recipe = parts[2]
		r.ID = runID(r.Recipe, parts[1])
	}
	var first struct{ Curve []struct{ Return float64 } }
	if discounted || json.Unmarshal(content, &first) != nil {
		r.Curve = nil
	}
	for i := range r.Curve {
		r.Curve[i].DiscountedReturn = first.Curve[i].Return
	}
}

// Include reads others' runs, which must have played the sweep's episodes of its task, at any price.
// Those of one name and price are training seeds of one agent, so a copy counts once, and unlike ones are refused.
func (s *Sweep) Include(paths []string, task *gym.Task) (runs []Run, err error) {
	var sources []string
	for _, path := range paths {
		run, err := Load(path)
		if err != nil {
			return nil, err
		}
		if err := s.checkIncluded(run, task); err != nil {
			return nil, fmt.Errorf("%s %w", path, err)
		}
		sameRow := func(other Run) bool { return other.Agent == run.Agent && other.price() == run.price() }
		if i := slices.IndexFunc(runs, sameRow); i >= 0 && runs[i].Recipe != run.Recipe {
			return nil, fmt.Errorf("%s and %s are both named %q, but were made with different settings or releases, "+
				"so they are not training seeds of one agent; include the files of only one", sources[i], path, run.Agent)
		}
		if !slices.ContainsFunc(runs, func(other Run) bool { return sameRow(other) && other.copies(run) }) {
			runs = append(runs, run)
			sources = append(sources, path)
		}
	}
	return runs, nil
}

// copies does not go by the totals alone, since two seeds may learn the same policy.
func (r Run) copies(other Run) bool {
	return r.ID == other.ID && slices.Equal(r.Totals.DiscountedReturn, other.Totals.DiscountedReturn)
}

func (s *Sweep) checkIncluded(run Run, task *gym.Task) error {
	differences := slices.DeleteFunc(task.Differences(run.Options), func(name string) bool { return name == "cost" || name == "flat_actions" })
	switch {
	case run.Task != task.ID:
		return fmt.Errorf("is for %q, not %s", run.Task, task.ID)
	case len(differences) > 0:
		return fmt.Errorf("was played with another %s", strings.Join(differences, " and "))
	case run.Seed != s.Seed || run.episodes() != s.Episodes:
		return fmt.Errorf("has %d episodes from seed %d, and this sweep %d from %d; use --episodes and --seed to match it",
			run.episodes(), run.Seed, s.Episodes, s.Seed)
	case slices.ContainsFunc(s.Entrants, func(e Entrant) bool { return e.Name == run.Agent }):
		return fmt.Errorf("is named %s, as one of --agents is; give evaluate another name", run.Agent)
	}
	return nil
}
