package modelfile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/peekgym/peekgym/gym/tabular"
)

const (
	// The error that rounding may explain in a row's sum is held between these.
	leastRounding = 1e-6
	mostRounding  = 0.01
	// Arithmetic such as 1 - 0.9 - 0.1 leaves a zero within these, in each precision.
	noise64 = 1e-12
	noise32 = 1e-6
	// slack lets a sum that lies exactly on its limit pass, in either precision.
	slack = 1e-7
)

// row is a distribution as it was typed.
type row struct {
	outcomes []tabular.Outcome
	// rounded counts the entries that may have been rounded, and finest is the most decimal places among them.
	rounded, finest int
}

// add appends an outcome whose probability was typed as text.
func (w *row) add(o tabular.Outcome, text string) {
	// A zero may be a forgotten entry, and rescaling gives it nothing. So a matrix is held to the same as its sparse form.
	if o.Probability == 0 {
		return
	}
	w.outcomes = append(w.outcomes, o)
	if isFloat32(o.Probability, text) {
		text = strconv.FormatFloat(o.Probability, 'f', -1, 32)
	}
	// Fractions and whole numbers are exact.
	typed := places(text)
	if typed <= 0 || strings.Contains(text, "/") {
		return
	}
	w.rounded++
	w.finest = max(w.finest, typed)
}

// sort keeps the order of a row's keys from changing what a seed draws.
func (w *row) sort() {
	slices.SortFunc(w.outcomes, func(a, b tabular.Outcome) int { return int(a.Next - b.Next) })
}

// rounding is how far from 1 rounding can have moved the sum: half a unit of the finest place, for each entry.
func (w *row) rounding() float64 {
	halfUnit := math.Pow10(-w.finest) / 2
	return min(max(float64(w.rounded)*halfUnit, leastRounding), mostRounding)
}

// normalise rescales a row that sums to 1 but for rounding.
func (r *reader) normalise(w row, n node) ([]tabular.Outcome, error) {
	sum := 0.0
	for _, o := range w.outcomes {
		sum += o.Probability
	}
	allowed := w.rounding()
	if r.firstFormat {
		allowed = mostRounding
	}
	if err := checkSum(sum, allowed); err != nil {
		return nil, at(n, "%v", err)
	}
	for i := range w.outcomes {
		w.outcomes[i].Probability /= sum
	}
	return w.outcomes, nil
}

func (r *reader) probability(n node) (float64, error) {
	p, err := r.share(n)
	if err != nil {
		return 0, err
	}
	if p >= 0 {
		return p, nil
	}
	noise := noise64
	if isFloat32(p, n.text()) {
		noise = noise32
	}
	if p < -noise {
		return 0, at(n, "the probability %g is negative", p)
	}
	return 0, nil
}

// readRow reads one of some names, probabilities by name, or a list of them.
func (r *reader) readRow(among *names, n node) (row, error) {
	if n.is(scalar) && !among.absent(n) {
		next, err := among.find(n)
		return row{outcomes: certain(next)}, err
	}
	var w row
	if n.is(mapping) {
		w.outcomes = make([]tabular.Outcome, 0, n.length())
	}
	err := among.each(n, func(next int, value node) error {
		p, err := r.probability(value)
		if err != nil {
			return within(err, "to %.60q", among.list[next])
		}
		w.add(tabular.Outcome{Probability: p, Next: int32(next)}, value.text())
		return nil
	})
	w.sort()
	return w, err
}

// distribution reads a row that must sum to 1.
func (r *reader) distribution(among *names, n node) ([]tabular.Outcome, error) {
	w, err := r.readRow(among, n)
	if err != nil {
		return nil, err
	}
	return r.normalise(w, n)
}
