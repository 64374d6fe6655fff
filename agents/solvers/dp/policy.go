package dp

import (
	"math"
	"strconv"
)

// Ticks counts the ticks until the next look.
type Ticks int32

// Never is the interval of a policy that does not look again. It is null in JSON.
const Never Ticks = math.MaxInt32

func (t Ticks) String() string {
	if t == Never {
		return "never"
	}
	return strconv.Itoa(int(t))
}

// MarshalJSON implements json.Marshaler.
func (t Ticks) MarshalJSON() ([]byte, error) {
	if t == Never {
		return []byte("null"), nil
	}
	return []byte(t.String()), nil
}

// Choice is what a policy does on seeing a state. A terminal state's is the zero Choice.
type Choice struct {
	// Controls are those of the first ticks. The last is held until the look.
	Controls []int32
	Ticks    Ticks
}

// Control is the control of a tick, counted from 0.
func (c Choice) Control(tick int) int32 { return c.Controls[min(tick, len(c.Controls)-1)] }

// spelt is the number of ticks that must be worked through one by one.
func (c Choice) spelt() int {
	if c.Ticks == Never {
		return len(c.Controls)
	}
	return int(c.Ticks)
}

// Policy holds a choice for each state.
type Policy []Choice

// Schedule holds the policy for 1, 2, ... ticks left in the episode. The last serves for any more.
type Schedule []Policy

// first is the policy with which an episode begins.
func (s Schedule) first() Policy { return s[len(s)-1] }
