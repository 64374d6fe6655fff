package modelfile

import (
	"math"
	"strconv"
	"strings"

	"github.com/peekgym/peekgym/gym/tabular"
)

const largestNumber = tabular.LargestNumber

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutSign returns what follows any sign, and the sign as 1 or -1.
func cutSign(text string) (rest string, sign float64) {
	if rest, isNegative := strings.CutPrefix(text, "-"); isNegative {
		return rest, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

// hasLeadingZero recognises a whole number such as 010: eight in YAML 1.1, ten in 1.2, or the tail of 1,010 in a list.
func hasLeadingZero(text string) bool {
	digits, _ := cutSign(text)
	if len(digits) < 2 || digits[0] != '0' {
		return false
	}
	for _, c := range []byte(digits) {
		if !isDigit(c) && c != '_' {
			return false
		}
	}
	return true
}

// infinity returns the sign of an infinity as YAML, Python or JavaScript writes it, and 0 for any other text.
func infinity(text string) float64 {
	word, sign := cutSign(text)
	switch word {
	case ".inf", ".Inf", ".INF", "inf", "Inf", "Infinity":
		return sign
	default:
		return 0
	}
}

// number reads a decimal, or a fraction such as 1/3.
func (r *reader) number(n node) (float64, error) { return r.quotient(n.text(), n) }

// share reads a number, or a percentage.
func (r *reader) share(n node) (float64, error) {
	text, isPercentage := strings.CutSuffix(n.text(), "%")
	x, err := r.quotient(text, n)
	if err != nil || !isPercentage {
		return x, err
	}
	// Moving the point makes 33.3% the same float as 0.333, which dividing does not.
	if moved, err := strconv.ParseFloat(strings.TrimSpace(text)+"e-2", 64); err == nil {
		return moved, nil
	}
	return x / 100, nil
}

// quotient reads text, which is the number in the node.
func (r *reader) quotient(text string, n node) (float64, error) {
	top, bottom, isFraction := strings.Cut(text, "/")
	x, err := r.decimal(top, n)
	if err != nil {
		return 0, err
	}
	if isFraction {
		divisor, err := r.decimal(bottom, n)
		if err != nil {
			return 0, err
		}
		x /= divisor
	}
	if math.IsNaN(x) || math.Abs(x) > largestNumber {
		return 0, at(n, "a number must be finite and within ±%g, not %s", largestNumber, found(n))
	}
	return x, nil
}

// decimal reads text, which is the node's value or one side of its fraction.
func (r *reader) decimal(text string, n node) (float64, error) {
	text = strings.TrimSpace(text)
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, at(n, "expected a number such as 0.25 or 1/4, but found %s", found(n))
	}
	return x, r.checkDigits(text, n)
}

func (r *reader) checkDigits(text string, n node) error {
	if r.firstFormat || !hasLeadingZero(text) {
		return nil
	}
	return at(n, "%s could be octal, or follow a thousands comma: write the number with no leading zero or comma", found(n))
}

// places is the number of decimal places that text has once its exponent is applied: 3 for 0.250, for 2.5e-2 and for 2.5%.
func places(text string) int {
	text, isPercentage := strings.CutSuffix(text, "%")
	mantissa := strings.TrimSpace(text)
	count := 0
	if isPercentage {
		count = 2
	}
	if e := max(strings.IndexByte(mantissa, 'e'), strings.IndexByte(mantissa, 'E')); e >= 0 {
		shift, _ := strconv.Atoi(mantissa[e+1:])
		count -= shift
		mantissa = mantissa[:e]
	}
	_, decimals, _ := strings.Cut(mantissa, ".")
	return count + len(decimals) - strings.Count(decimals, "_")
}

// isFloat32 recognises a float32 that Python has widened and printed in full, as 0.33300000429153442 for 0.333.
func isFloat32(x float64, text string) bool {
	const mostTyped = 9
	return float64(float32(x)) == x && places(text) > mostTyped
}
