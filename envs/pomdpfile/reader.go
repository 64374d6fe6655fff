package pomdpfile

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/settings"
)

var keywords = []string{"discount", "values", "states", "actions", "observations", "start", "T", "O", "R"}

// reader keeps a file's entries as they were written. Wildcards are written out only by build, once their size is known.
type reader struct {
	*scanner
	reserve gym.Reserve
	// credit is memory that was reserved and is not yet spent.
	credit int
	// values is the sum of what was counted.
	values int
	// declared has the line of each header.
	declared map[string]int

	discount                      float64
	states, actions, observations *names
	// start is nil if it is uniform.
	start []float64

	transitions, signals *chances
	rewards              *rewards
	// entry is the one being read. A file may have millions, so they share it.
	entry entry
}

func (r *reader) readStatement() error {
	keyword := r.take()
	switch keyword.text {
	case "T", "O", "R":
		return r.readEntry(keyword)
	case "discount", "values", "states", "actions", "observations", "start":
		return r.readHeader(keyword)
	}
	if r.next.text == ":" {
		return onLine(keyword.line, "%s", settings.Unknown("keyword", keyword.text, keywords))
	}
	return onLine(keyword.line, "expected a header such as states:, or an entry T:, O: or R:, but found %v", keyword)
}

func (r *reader) colonAfter(keyword word) error {
	if !r.accept(":") {
		return onLine(keyword.line, "expected a colon after %s, but found %v", keyword.text, r.next)
	}
	return nil
}

func (r *reader) readHeader(keyword word) (err error) {
	if first, ok := r.declared[keyword.text]; ok {
		return onLine(keyword.line, "%s is given twice, first on line %d", keyword.text, first)
	}
	r.declared[keyword.text] = keyword.line
	if keyword.text == "start" {
		return r.readStart(keyword)
	}
	if err := r.colonAfter(keyword); err != nil {
		return err
	}
	switch keyword.text {
	case "discount":
		return r.readDiscount()
	case "values":
		return r.readValues()
	case "states":
		r.states, err = r.readNames("state", keyword.line)
	case "actions":
		r.actions, err = r.readNames("action", keyword.line)
	case "observations":
		r.observations, err = r.readNames("observation", keyword.line)
	}
	if err != nil || r.states == nil || r.actions == nil {
		return err
	}
	return tabular.CheckSize(r.states.count(), r.actions.count(), keyword.line)
}

func (r *reader) readDiscount() (err error) {
	line := r.next.line
	if r.discount, err = r.number(); err != nil {
		return err
	}
	if r.discount <= 0 || r.discount > 1 {
		return onLine(line, "discount must be above 0 and at most 1, not %g", r.discount)
	}
	return nil
}

func (r *reader) readValues() error {
	switch w := r.take(); w.text {
	case "reward", "rewards":
		r.rewards.costs = false
	case "cost", "costs":
		r.rewards.costs = true
	default:
		return onLine(w.line, "values must be reward or cost, not %v", w)
	}
	return nil
}

// need checks that some headers have come before a line.
func (r *reader) need(line int, headers ...string) error {
	for _, header := range headers {
		if _, ok := r.declared[header]; !ok {
			return onLine(line, "the header %s: is missing, or comes too late", header)
		}
	}
	return nil
}

// beginEntries makes the tables, unless they are made.
func (r *reader) beginEntries(line int) error {
	if r.transitions != nil {
		return nil
	}
	if err := r.need(line, "states", "actions", "observations"); err != nil {
		return err
	}
	r.transitions = newChances("T", r.states)
	r.signals = newChances("O", r.observations)
	return nil
}
