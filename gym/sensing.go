package gym

import (
	"fmt"
	"hash/crc32"

	"github.com/peekgym/peekgym/internal/printed"
)

// Sensing is a rule's line in a catalog.
type Sensing struct {
	// Name is the value of the option sensing that chooses the rule, or what messages call a modifier.
	Name string
	// Modifies marks a rule that goes with any sensing. Such rules follow the chosen one, in the catalog's order.
	Modifies bool
	// New returns the rule with its options at their defaults.
	New func() SensingRule
	// Example holds options that put the rule to work, for the conformance suite.
	Example Options
}

// SensingRule is a pointer to a struct of a rule's own options, tagged as a [Config] is.
// An option whose json tag says omitzero is left out of files while it is zero.
type SensingRule interface {
	// Fit adds the rule's fields, state and steps to a task, or says why it means nothing there.
	// A modifier whose options leave it off adds nothing.
	Fit(f *Fitting) error
}

// Sensor is something that an agent can buy a look from.
type Sensor struct {
	// Name is empty for the only sensor of a sensing that offers no choice.
	Name string
	// Price, times the option cost, is the fee of an exact look.
	Price float64
	// Variables are the places in the sample that it shows. One that no sensor covers is always seen.
	Variables []int
}

// The limits of sensors that a user names.
const (
	MaxSensors  = 256
	MaxPrice    = 1e12
	LongestName = 100
)

// CheckName refuses a name, such as a sensor's, that could not head a column.
func CheckName(name string) error {
	if name == "" || len(name) > LongestName || printed.Name(name) != name {
		return fmt.Errorf("a name must be 1 to %d bytes of plain text, not %.40q", LongestName, name)
	}
	return nil
}

// Sight is what agents, clients and pictures may know of a task's sensing.
type Sight struct {
	Action      Space
	Observation Space
	Sensors     []Sensor
	// Readings, unless nil, are the variables of a sample, one for each sensor, in place of the state's. A reset then shows nothing.
	Readings []Variable
	// Direct means that the agent always sees the truth, but for any hidden variables.
	Direct bool
	// MultiTick means that a decision chooses its ticks.
	MultiTick bool
	// Delay is the ticks from a sample's taking to its arrival, and Lossy means that it may never come.
	Delay int
	Lossy bool
}

// Fitting is a task's sensing while its rules build it. It begins as the world's own spaces,
// with one sensor for the whole state. A rule's steps are called for many blocks and environments
// at once, so whatever changes must be in its [Kept] columns.
type Fitting struct {
	Sight
	Description Description
	Rules       *Rules
	// Given reports whether the task's builder gave an option.
	Given func(option string) bool
	// Control returns the columns of the control for a tick of the decision, counted from 0.
	// At first, they are the action's leading fields.
	Control func(d *Decision, tick int) [][]float32
	// Timing is set by a sensing whose looks an agent can time.
	Timing *Timing

	beforeTicks, afterTicks, afterArrival []func(*Decision)

	kept    []Kept
	streams []keptStream
	// shown has the column of each field that rules added to the observation.
	shown []Slot
}

// BeforeTicks adds a step that reads the action, and sets or lowers Accuracy. A [Sight.MultiTick] sensing also sets Ticks.
func (f *Fitting) BeforeTicks(step func(*Decision)) { f.beforeTicks = append(f.beforeTicks, step) }

// AfterTicks adds a step that follows the payment, and may change Sample and Arrived.
func (f *Fitting) AfterTicks(step func(*Decision)) { f.afterTicks = append(f.afterTicks, step) }

// AfterArrival adds a step that changes only the rule's own columns.
func (f *Fitting) AfterArrival(step func(*Decision)) { f.afterArrival = append(f.afterArrival, step) }

// Kept describes a column of a rule's state. The engine resets it with each episode, and saves it in snapshots.
type Kept struct {
	Name string
	// Width is the values that each lane has, side by side. 0 means 1.
	Width int
	// Each value begins as First. A snapshot with one outside Low and High is refused.
	First, Low, High float64
}

// Slot finds a rule's column in a [Decision].
type Slot int

// StreamSlot finds a rule's random streams.
type StreamSlot int

// Keep adds a column of state.
func (f *Fitting) Keep(column Kept) Slot {
	column.Width = max(column.Width, 1)
	f.kept = append(f.kept, column)
	return Slot(len(f.kept) - 1)
}

// Show adds a column of state that is also the observation's next field.
func (f *Fitting) Show(field Field, first float64) Slot {
	slot := f.Keep(Kept{Name: field.Name, First: first, Low: float64(field.Low), High: float64(field.High)})
	f.Observation = f.Observation.With(field)
	f.shown = append(f.shown, slot)
	return slot
}

// keptStream has a salt that its name decides, so that its draws do not depend on which other rules there are.
type keptStream struct {
	name string
	salt Stream
}

// KeepStream gives each lane a random stream that no other rule draws from.
func (f *Fitting) KeepStream(name string) StreamSlot {
	f.streams = append(f.streams, keptStream{name, Stream(crc32.ChecksumIEEE([]byte(name)))})
	return StreamSlot(len(f.streams) - 1)
}

// Decision is a block of lanes on its way through the rules. Accuracy, Paid and Arrived have a column for each sensor.
type Decision struct {
	// Action has a column for each field, within its bounds.
	Action [][]float32
	// Idle has the columns of the world's idle control, if it has one.
	Idle [][]float32
	// Ticks is how many ticks each lane asks for.
	Ticks []int32
	// Accuracy is the share of an exact look that is asked for, from 0 to 1. After the ticks, it is what was paid for.
	Accuracy [][]float64
	// Paid is true where that share is above 0.
	Paid [][]bool
	// Truth is the state after the ticks. No step may change it.
	Truth State
	// Sample begins as what an exact look shows of that, and Arrived as Paid. The agent sees the samples that arrive.
	Sample  State
	Arrived [][]bool
	// Clock is the ticks that each lane's episode has run.
	Clock []int64
	// Noise is for the chosen sensing's random draws.
	Noise []Stream
	// Scratch is free for use during a step.
	Scratch []float64

	kept    [][]float64
	streams [][]Stream
}

// Kept returns the block's part of a rule's column.
func (d *Decision) Kept(slot Slot) []float64 { return d.kept[slot] }

// Streams returns the block's part of a rule's random streams.
func (d *Decision) Streams(slot StreamSlot) []Stream { return d.streams[slot] }

// Named reports whether the agent chooses among named sensors.
func (s *Sight) Named() bool { return s.Sensors[0].Name != "" }

// uncovered lists the variables that no sensor shows.
func (s *Sight) uncovered(variables int) (all []int) {
	covered := make([]bool, variables)
	for _, sensor := range s.Sensors {
		for _, v := range sensor.Variables {
			covered[v] = true
		}
	}
	for v := range variables {
		if !covered[v] {
			all = append(all, v)
		}
	}
	return all
}
