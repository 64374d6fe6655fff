// Package gymtest checks that a task, or any [gym.Env], keeps the engine's promises.
package gymtest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

// Task checks each of a task's [Variants], on one thread and on several.
func Task(t *testing.T, catalog gym.Catalog, id string) {
	for _, variant := range Variants(t, catalog, id) {
		t.Run(variant.Name, func(t *testing.T) {
			Env(t, variant.Make, variant.Make)
			matchesSingles(t, variant.Make, variant.Make, gym.Batch{Lanes: 17*gym.BlockSize + 3, Threads: 3})
		})
	}
}

// Variant is a task under one way of looking.
type Variant struct {
	Name    string
	Options gym.Options
	Task    *gym.Task
}

// Make makes a batch in this process.
func (v Variant) Make(batch gym.Batch) (gym.Env, error) { return v.Task.New(batch) }

// Variants builds a task under each sensing, with each combination of the modifiers' examples. It leaves
// out only those that are refused for an option that makes the combination, and at least one must be left.
func Variants(t *testing.T, catalog gym.Catalog, id string) (all []Variant) {
	entry, err := catalog.Entry(id)
	require.NoError(t, err)
	_, err = catalog.Task(id, entry.Example)
	require.NoError(t, err)
	// Short episodes bring many resets into a short test.
	short := gym.Options{"fee_timing": "look", "max_ticks": 9, "max_interval": 4}
	for _, variant := range combinations(catalog.Sensings) {
		chosen := variant.Options
		variant.Options = gym.Merge(entry.Example, short, chosen)
		variant.Task, err = catalog.Task(id, variant.Options)
		if err != nil {
			require.Contains(t, chosen, gym.AsError(err, "").Field, "%s: %v", variant.Name, err)
			continue
		}
		all = append(all, variant)
	}
	require.NotEmpty(t, all, "no sensing fits %s", id)
	return all
}

func combinations(rules []gym.Sensing) (all []Variant) {
	for _, rule := range rules {
		if !rule.Modifies {
			all = append(all, Variant{Name: rule.Name, Options: gym.Merge(gym.Options{"sensing": rule.Name}, rule.Example)})
		}
	}
	for _, rule := range rules {
		if !rule.Modifies || rule.Example == nil {
			continue
		}
		for _, without := range slices.Clone(all) {
			all = append(all, Variant{Name: without.Name + "+" + rule.Name, Options: gym.Merge(without.Options, rule.Example)})
		}
	}
	return all
}
