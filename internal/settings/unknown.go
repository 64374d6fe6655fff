package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/peekgym/peekgym/internal/printed"
)

const longestName, longestList = 60, 24

// Unknown says that name is none of the known ones, and suggests one that it may be a slip for.
func Unknown(kind, name string, known []string) string {
	name = fmt.Sprintf("%.*s", longestName, name)
	message := fmt.Sprintf("unknown %s %q", kind, name)
	if len(known) == 0 {
		return message + ": there are none"
	}
	var shown []string
	nearest, least := "", longestName+1
	for _, candidate := range known {
		candidate = fmt.Sprintf("%.*s", longestName, candidate)
		shown = append(shown, printed.Name(candidate))
		if distance, likely := slip(strings.ToLower(name), strings.ToLower(candidate)); likely && distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest != "" {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(known) <= longestList {
		message += " (known: " + strings.Join(shown, ", ") + ")"
	}
	return message
}

// slip reports whether someone who meant a candidate might have typed name: with a few wrong letters, two swapped, or cut short.
func slip(name, candidate string) (distance int, likely bool) {
	distance = levenshtein.ComputeDistance(name, candidate)
	swapped := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(name))), slices.Sorted(slices.Values([]rune(candidate))))
	cutShort := len(name) >= 3 && strings.HasPrefix(candidate, name)
	return distance, distance <= (len(name)+1)/4 || swapped || cutShort
}
