package modelfile

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const largestNumber = 1e100

// leadingZero matches a whole number such as 010: eight in YAML 1.1, ten in 1.2, or the tail of 1,010 in a list.
var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// number reads a decimal, or a fraction such as 1/3.
func (r *reader) number(node *yaml.Node) (float64, error) {
	top, bottom, isFraction := strings.Cut(node.Value, "/")
	x, err := r.decimal(top, node)
	if err != nil {
		return 0, err
	}
	if isFraction {
		divisor, err := r.decimal(bottom, node)
		if err != nil {
			return 0, err
		}
		x /= divisor
	}
	if math.IsNaN(x) || math.Abs(x) > largestNumber {
		return 0, at(node, "a number must be finite and within ±%g, not %s", largestNumber, found(node))
	}
	return x, nil
}

// decimal reads text, which is the node's value or one side of its fraction.
func (r *reader) decimal(text string, node *yaml.Node) (float64, error) {
	text = strings.TrimSpace(text)
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, at(node, "expected a number such as 0.25 or 1/4, but found %s", found(node))
	}
	return x, r.checkDigits(text, node)
}

func (r *reader) checkDigits(text string, node *yaml.Node) error {
	if r.firstFormat || !leadingZero.MatchString(text) {
		return nil
	}
	return at(node, "%s could be octal, or follow a thousands comma: write the number with no leading zero or comma", found(node))
}

// places is the number of decimal places that text has once its exponent is applied: 3 for 0.250 and for 2.5e-2.
func places(text string) int {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.Atoi(exponent)
	return len(decimals) - strings.Count(decimals, "_") - shift
}

// isFloat32 recognises a float32 that Python has widened and printed in full, as 0.33300000429153442 for 0.333.
func isFloat32(x float64, text string) bool {
	const mostTyped = 9
	return float64(float32(x)) == x && places(text) > mostTyped
}
