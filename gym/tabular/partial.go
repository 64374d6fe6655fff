package tabular

// Readings is a table of what a source of information shows, in compressed rows.
// Row r shows Names[Reading[k]] with Chance[k], for k from First[r] up to First[r+1]. Each row sums to 1.
type Readings struct {
	Names          []string
	First, Reading []int32
	Chance         []float64
}

// Gauge is a sensor as a planner on beliefs sees it.
type Gauge struct {
	// Name is empty for the only sensor of a sensing that offers no choice.
	Name string
	// Fee is that of an exact look.
	Fee float64
	// Readings has a row for each of the model's states.
	Readings *Readings
}

// Partial is a task whose state an agent does not simply see. The sampler draws from the same tables.
type Partial struct {
	// Model has the whole state, which is regime*len(Shown) + shown.
	Model *Model
	// Shown names the states that an exact look tells apart. Regimes is empty if there are none.
	Shown, Regimes []string
	// Gauges has an entry for each sensor that the sensing offers, in its order. It is empty if none can be bought.
	Gauges []Gauge
	// Signal, unless nil, comes free after each tick. Its row is action*len(Model.States) + next state.
	Signal *Readings
	// SeenAtReset means that an episode begins with an exact look, for nothing.
	SeenAtReset bool
}
