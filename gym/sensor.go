package gym

// Sensing is a named rule for looking.
type Sensing struct {
	Name string
	// New fits the rule to some dynamics, or says why it means nothing for them.
	New func(Description, Rules) (Sensor, error)
}

// Sensor turns actions into controls and looks. Like [Dynamics], it keeps no state.
type Sensor interface {
	Describe() Sight
	// Decide reads the block's actions. It sets Accuracy, and Ticks if decisions may take several.
	Decide(d *Decision)
	// Control returns the columns of the control for a tick of the decision, counted from 0.
	Control(d *Decision, tick int) [][]float32
	// Sense updates what the agent has seen, after the decision's ticks.
	Sense(d *Decision, truth, seen State)
}

// Sight is what the engine needs to know of a sensor.
type Sight struct {
	Action      Space
	Observation Space
	// Direct means that the agent always sees the truth, so Sense is not called.
	Direct bool
	// MultiTick means that a decision chooses its ticks, and ends in an exact look.
	MultiTick bool
	// Ages means that the observation's last field is the sample's age, which the engine fills.
	Ages bool
}

// Decision holds the choices of a block of lanes.
type Decision struct {
	// Action has a column for each field, within its bounds.
	Action [][]float32
	// Accuracy is the share of an exact look that each lane buys, from 0 to 1.
	Accuracy []float64
	// Ticks is how many ticks each lane asks for.
	Ticks []int32
	// Looked is true where a look was paid for. The engine sets it before Sense.
	Looked []bool
	Noise  []Stream
}
