package settings

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown says that name is none of the known ones, and suggests the nearest.
func Unknown(kind, name string, known []string) string {
	const longestName, longestList = 60, 24
	name = fmt.Sprintf("%.*s", longestName, name)
	message := fmt.Sprintf("unknown %s %q", kind, name)
	if len(known) == 0 {
		return message + ": there are none"
	}
	nearest, least := "", longestName+1
	for _, candidate := range known {
		candidate = fmt.Sprintf("%.*s", longestName, candidate)
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			nearest, least = candidate, d
		}
	}
	message += fmt.Sprintf("; did you mean %q?", nearest)
	if len(known) <= longestList {
		message += " (known: " + strings.Join(known, ", ") + ")"
	}
	return message
}
