// Package printed writes names and numbers for people.
package printed

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Name quotes a name that holds a tab, an escape or another control character.
func Name(name any) string {
	text := fmt.Sprint(name)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// Text escapes the control characters of a message, other than its line breaks, so that none can drive a terminal.
func Text(message string) string {
	var text strings.Builder
	for _, r := range message {
		if unicode.IsControl(r) && r != '\n' {
			text.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// JSON escapes the control characters that JSON allows in a string. Its value stays the same.
func JSON(encoded string) string {
	var text strings.Builder
	for _, r := range encoded {
		if unicode.IsControl(r) && r > '~' {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// AtLeast writes an upper bound to six digits, rounded up so that it still holds.
func AtLeast(bound float64) string {
	text := fmt.Sprintf("%.6g", bound)
	if shown, _ := strconv.ParseFloat(text, 64); shown < bound {
		lastPlace := math.Pow(10, math.Floor(math.Log10(math.Abs(bound)))-5)
		return fmt.Sprintf("%.6g", shown+lastPlace)
	}
	return text
}
