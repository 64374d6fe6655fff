package reproduce

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Claim is something that the paper says, the test that we put it to, and whether each seed passed.
type Claim struct {
	Scenario string `json:"scenario"`
	Says     string `json:"says"`
	Test     string `json:"test"`
	// Holds is nil for a seed whose policy does not balance, where the claim is about one that does.
	Holds []*bool `json:"holds"`
}

func (c Claim) verdict() string {
	tested, passed := 0, 0
	for _, holds := range c.Holds {
		if holds == nil {
			continue
		}
		tested++
		if *holds {
			passed++
		}
	}
	count := fmt.Sprintf("%d of %d seeds", passed, tested)
	if tested < len(c.Holds) {
		count += " that balance"
	}
	switch {
	case tested == 0:
		return "no verdict: it does not balance"
	case 5*passed >= 4*tested:
		return "holds: " + count
	case 5*passed <= tested:
		return "does not hold: " + count
	}
	return "mixed: " + count
}

// claim tests a scenario's policy, beside the one that was trained with the same seed and free looks.
type claim struct {
	says, test string
	// premise, if set, is what the claim takes for granted.
	premise, holds func(m, free Measures) bool
}

func (c claim) judge(m, free Measures) *bool {
	if c.premise != nil && !c.premise(m, free) {
		return nil
	}
	return new(c.holds(m, free))
}

func balances(m, _ Measures) bool { return m.balances() }

func bothBalance(m, free Measures) bool { return m.balances() && free.balances() }

var noiseClaims = []claim{
	{
		says: "it takes less noise when upright", test: "beta there is under half of that elsewhere", premise: balances,
		holds: func(m, _ Measures) bool { return m.AtTop < m.Elsewhere/2 },
	},
	{
		says: "speed, not angle, decides the noise", test: "speed explains more of beta's variance", premise: balances,
		holds: func(m, _ Measures) bool { return m.BySpeed > m.ByAngle },
	},
	{
		says: "it prefers noise on one side", test: "the sides' mean betas differ by 0.1", premise: balances,
		holds: func(m, _ Measures) bool { return math.Abs(m.Left-m.Right) > 0.1 },
	},
}

var skipClaims = []claim{
	{
		says: "it balances on half the samples", test: "at most 101 looks, and 90% end upright",
		holds: func(m, _ Measures) bool { return m.Looks <= 101 && m.balances() },
	},
	{
		says: "misses barely slow the swing-up", test: "at most 47/43 of the ticks", premise: bothBalance,
		holds: barelySlower,
	},
	{
		says: "it misses before and after the goal", test: "a tenth of the ticks in each", premise: balances,
		holds: func(m, _ Measures) bool { return min(*m.Before, *m.After) >= 0.1 },
	},
}

// barelySlower compares the episodes that both policies end upright, so that failing the hard starts is no gain.
func barelySlower(m, free Measures) bool {
	both := make([]float64, len(m.totals.balanced))
	floats.MulTo(both, m.totals.balanced, free.totals.balanced)
	return floats.Dot(m.totals.upright, both) <= floats.Dot(free.totals.upright, both)*47/43
}
