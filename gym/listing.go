package gym

// Listing describes an id at its defaults.
type Listing struct {
	ID          string    `json:"id"`
	Doc         string    `json:"doc"`
	MaxTicks    int       `json:"max_ticks"`
	Action      Space     `json:"action_space"`
	Observation Space     `json:"observation_space"`
	Options     []Setting `json:"options"`
}

// Listing describes the task.
func (t *Task) Listing() Listing {
	return Listing{t.ID, t.Doc, t.Rules.MaxTicks, t.action, t.Sight.Observation, t.Settings()}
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
