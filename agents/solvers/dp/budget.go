package dp

import (
	"context"

	"github.com/peekgym/peekgym/internal/parallel"
)

const (
	// workPerSecond turns a budget into a count of operations. No clock is read, so every run on any machine finds the same.
	workPerSecond = 1.5e9
	// maxMasses bounds a searcher's memory.
	maxMasses = 1 << 19
	// batch is how many searches run between two readings of the count.
	batch = 32
)

// crew shares searches among the cores, and counts their work.
type crew struct {
	*problem
	searchers []*searcher
	budget    int
}

func (p *problem) crew(seconds float64) *crew {
	p.need("roots", 200*p.states*len(p.actions))
	c := &crew{problem: p, budget: int(seconds * workPerSecond)}
	for range min(parallel.Cores(), batch) {
		c.searchers = append(c.searchers, p.searcher())
	}
	return c
}

func (c *crew) spent() (sum int) {
	for _, s := range c.searchers {
		sum += s.work
	}
	return sum
}

// remaining is the work that is left of a share of the budget.
func (c *crew) remaining(share float64) int { return int(share*float64(c.budget)) - c.spent() }

// widest is the greatest width that fits in memory.
func (c *crew) widest(depth int) int { return max(1, maxMasses/len(c.actions)/max(c.states, depth)) }

// each runs jobs from 0 up to count, and reports whether all were done within a share of the budget.
func (c *crew) each(ctx context.Context, how beam, share float64, count int, job func(s *searcher, i int)) (complete bool) {
	var first, allowance int
	team := parallel.NewTeam(len(c.searchers), func(worker, i int) {
		s := c.searchers[worker]
		s.beam, s.deadline = how, s.work+allowance
		job(s, first+i)
	})
	complete = true
	for ; first < count; first += batch {
		allowance = c.remaining(share) / min(count, batch/2)
		if allowance <= 0 || ctx.Err() != nil {
			return false
		}
		team.Run(min(batch, count-first))
		c.searchers[0].work += 5000 // For waking the team.
		held := 0
		for _, s := range c.searchers {
			complete = complete && !s.cutShort
			s.cutShort = false
			held += s.size()
		}
		c.need("searches", 2*held)
	}
	return complete
}

// eachRoot runs a job for every state that decides and every first action. A root is state × actions + action.
func (c *crew) eachRoot(ctx context.Context, how beam, share float64, job func(s *searcher, root, state, action int)) bool {
	return c.each(ctx, how, share, c.states*len(c.actions), func(s *searcher, root int) {
		if state := root / len(c.actions); c.decides[state] {
			job(s, root, state, root%len(c.actions))
		}
	})
}

// slackFor is the least gain that counts in a search.
func (p *problem) slackFor(noise, worth float64) float64 { return 4 * (noise + p.tolerance(worth)) }

// oneTickStrings returns, for each root, the string of its action and a look.
func (p *problem) oneTickStrings() []Choice {
	strings := make([]Choice, p.states*len(p.actions))
	for action := range p.actions {
		choice := Choice{[]int32{int32(action)}, 1}
		for state := range p.states {
			strings[state*len(p.actions)+action] = choice
		}
	}
	return strings
}
