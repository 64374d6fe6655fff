package gym

import "cmp"

const usualRenderFPS = 20

// Listing describes an id at its defaults.
type Listing struct {
	ID          string    `json:"id"`
	Doc         string    `json:"doc"`
	MaxTicks    int       `json:"max_ticks"`
	Action      Space     `json:"action_space"`
	Observation Space     `json:"observation_space"`
	Options     []Setting `json:"options"`

	RewardThreshold *float64 `json:"reward_threshold"`
	RenderFPS       int      `json:"render_fps"`
}

// Listing describes the task.
func (t *Task) Listing() Listing {
	return Listing{
		ID: t.ID, Doc: t.Doc, MaxTicks: t.Rules.MaxTicks,
		Action: t.action, Observation: t.Sight.Observation, Options: t.Settings(),
		RewardThreshold: t.RewardThreshold, RenderFPS: cmp.Or(t.RenderFPS, usualRenderFPS),
	}
}

// List describes every id.
func (c Catalog) List() ([]Listing, error) {
	var all []Listing
	for _, entry := range c.Entries {
		task, err := c.Task(entry.ID, entry.Example)
		if err != nil {
			return nil, err
		}
		all = append(all, task.Listing())
	}
	return all, nil
}
