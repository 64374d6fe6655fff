package bench

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// Plan is a sweep as a user asks for it.
type Plan struct {
	Agents []string  `json:"agents"`
	Costs  []float64 `json:"costs"`
	// Settings are by agent.key. Steps, unless 0, is for every learner.
	Settings gym.StoredOptions `json:"settings"`
	Steps    int               `json:"steps"`
	Seeds    int               `json:"seeds"`
	Episodes int               `json:"episodes"`
	Seed     uint64            `json:"seed"`
	// Include has saved evaluations, and folders of them.
	Include []string `json:"include"`
	Folder  string   `json:"folder"`
}

// Sweep checks a plan for a task. reach says where the task runs at each price.
func (p Plan) Sweep(catalog gym.Catalog, roster agents.Roster, task *gym.Task, reach func(*gym.Task) (agents.Source, error)) (*Sweep, error) {
	if p.Seeds < 1 || p.Seeds > 10_000 {
		return nil, fmt.Errorf("seeds must be from 1 to 10000, not %d", p.Seeds)
	}
	entrants, err := p.entrants(roster, task)
	if err != nil {
		return nil, err
	}
	s := &Sweep{Entrants: entrants, Seeds: p.Seeds, Episodes: p.Episodes, Seed: p.Seed, Folder: p.Folder}
	s.Others, err = s.Include(p.includedFiles(), task)
	if err != nil {
		return nil, err
	}
	if len(s.Others)+len(s.Entrants) == 0 {
		return nil, errors.New("give some agents, or results to include")
	}
	if len(p.Costs) == 0 {
		p.Costs = []float64{task.Rules.Cost}
	}
	for _, cost := range distinct(p.Costs) {
		priced, err := catalog.Task(task.ID, gym.Merge(task.Options(), gym.Options{"cost": cost}))
		if err != nil {
			return nil, err
		}
		source, err := reach(priced)
		if err != nil {
			return nil, err
		}
		s.Sources = append(s.Sources, source)
	}
	return s, nil
}

func distinct[T comparable](all []T) (kept []T) {
	for _, x := range all {
		if !slices.Contains(kept, x) {
			kept = append(kept, x)
		}
	}
	return kept
}

func (p Plan) entrants(roster agents.Roster, task *gym.Task) (all []Entrant, err error) {
	var names []string
	for _, name := range p.Agents {
		names = append(names, strings.TrimSpace(name))
	}
	unused := maps.Clone(p.Settings)
	for _, name := range distinct(names) {
		agent, err := roster.Find(name)
		if err != nil {
			return nil, err
		}
		agent = agent.For(task)
		entrant := Entrant{Agent: agent, Changes: gym.Options{}}
		if p.Steps != 0 && agent.Learns {
			entrant.Changes["steps"] = p.Steps
		}
		for key, value := range unused {
			if setting, own := strings.CutPrefix(key, agent.Name+"."); own {
				entrant.Changes[setting] = value
				delete(unused, key)
			}
		}
		all = append(all, entrant)
	}
	for key := range unused {
		return nil, fmt.Errorf("the setting %q must start with the name of one of the agents, as in ppo.rate", key)
	}
	return all, nil
}

func (p Plan) includedFiles() (paths []string) {
	for _, given := range p.Include {
		entries, notFolder := os.ReadDir(given)
		if notFolder != nil {
			paths = append(paths, given)
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".json" {
				paths = append(paths, filepath.Join(given, entry.Name()))
			}
		}
	}
	return paths
}

// Table tabulates the runs that are finished, with the sweep's others. It is nil if there are none.
func (s *Sweep) Table(runs []Run) *Table {
	finished := slices.DeleteFunc(slices.Concat(runs, s.Others), func(r Run) bool { return r.episodes() == 0 })
	if len(finished) == 0 {
		return nil
	}
	table := Tabulate(finished)
	table.Title = s.Sources[0].Task.Title()
	return table
}
