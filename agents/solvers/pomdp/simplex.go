package pomdp

import (
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// simplex packs columns under a limit of 1 in each row, for the greatest gain. Columns can be added as it goes.
// Its answer need only be good: the caller makes it exact.
type simplex struct {
	rows int
	// tableau has the limits' column, and then one for each variable outside the basis. Each ends in its gain.
	tableau []float64
	// inside names the variable of each row, and outside that of each column. Row i's slack is ^i.
	inside, outside []int32
	height          int
	pivots, updates int
}

func (s *simplex) reset(rows int) {
	s.rows, s.height = rows, (rows+4)/4*4
	s.tableau, s.inside, s.outside = s.tableau[:0], s.inside[:0], s.outside[:0]
	s.pivots, s.updates = 0, 0
	limits := s.grow()
	for row := range int32(rows) {
		limits[row] = 1
		s.inside = append(s.inside, ^row)
	}
}

func (s *simplex) grow() []float64 {
	first := len(s.tableau)
	s.tableau = slices.Grow(s.tableau, s.height)[:first+s.height]
	clear(s.tableau[first:])
	return s.tableau[first:]
}

func (s *simplex) column(c int) []float64 { return s.tableau[(c+1)*s.height:][:s.height] }

func (s *simplex) gain(c int) float64 { return s.tableau[(c+1)*s.height+s.rows] }

// amount is that of the variable inside a row.
func (s *simplex) amount(row int) float64 { return s.tableau[row] }

func (s *simplex) add(variable int32, loads []float64, gain float64) {
	added := s.grow()
	added[s.rows] = gain
	s.outside = append(s.outside, variable)
	if s.pivots == 0 {
		copy(added, loads)
		return
	}
	for row, inside := range s.inside {
		if inside < 0 {
			added[row] = loads[^inside]
		}
	}
	for c, outside := range s.outside {
		if outside < 0 && loads[^outside] != 0 {
			vec.Advance(added, s.column(c), loads[^outside])
			s.updates++
		}
	}
}

// improve pivots until no column gains more than a tolerance, or the pivots are used up. It reports whether it made any.
func (s *simplex) improve(tolerance float64, mostPivots int) bool {
	before := s.pivots
	for s.pivots < mostPivots {
		entering, best := -1, tolerance
		for c := range s.outside {
			if gain := s.gain(c); gain > best {
				entering, best = c, gain
			}
		}
		if entering < 0 {
			break
		}
		leaving, tightest := -1, 0.0
		for row, load := range s.column(entering)[:s.rows] {
			if load > 1e-9 && (leaving < 0 || s.amount(row) < tightest*load) {
				leaving, tightest = row, s.amount(row)/load
			}
		}
		if leaving < 0 {
			break
		}
		s.pivot(leaving, entering)
	}
	return s.pivots > before
}

func (s *simplex) pivot(row, entering int) {
	pivot := s.column(entering)
	inverse := 1 / pivot[row]
	for c := -1; c < len(s.outside); c++ {
		column := s.column(c)
		if factor := column[row] * inverse; factor != 0 && c != entering {
			vec.Advance(column, pivot, -factor)
			column[row] = factor
			s.updates++
		}
	}
	for i := range pivot {
		pivot[i] *= -inverse
	}
	pivot[row] = inverse
	s.inside[row], s.outside[entering] = s.outside[entering], s.inside[row]
	s.pivots++
}
