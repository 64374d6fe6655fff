// Package markdown writes tables that read well both in a terminal and on a page.
package markdown

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

var escape = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`", "*", `\*`, "\n", " ", "\r", " ", "\x1b", " ")

// Table lays out rows, of which the first is the heading. A cell's text stays text.
func Table(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(escape.Replace(cell)))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width)
	}
	var text strings.Builder
	for _, row := range slices.Concat(rows[:1], [][]string{rule}, rows[1:]) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], escape.Replace(cell))
		}
		text.WriteString("|\n")
	}
	return text.String()
}
