// Package gymtest checks that a task, or any [gym.Env], keeps the engine's promises.
package gymtest

import (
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

// Variants builds a task under every sensing that fits it.
func Variants(t *testing.T, catalog gym.Catalog, id string) (all []Variant) {
	entry, err := catalog.Entry(id)
	require.NoError(t, err)
	_, err = catalog.Task(id, entry.Example)
	require.NoError(t, err)
	for _, sensing := range catalog.Sensings {
		// Short episodes bring many resets into a short test.
		options := gym.Merge(entry.Example, gym.Options{"sensing": sensing.Name, "fee_timing": "look", "max_ticks": 9, "max_interval": 4})
		task, err := catalog.Task(id, options)
		if err != nil {
			require.Equal(t, "sensing", gym.AsError(err, "").Field, err)
			continue
		}
		all = append(all, Variant{sensing.Name, options, task})
	}
	return all
}
