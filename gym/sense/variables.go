package sense

import (
	"cmp"
	"errors"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/settings"
)

// parts lists the names of the state's parts, in order. A variable that belongs to none is a part itself.
func parts(variables []gym.Variable) (names []string) {
	seen := map[string]bool{}
	for _, v := range variables {
		name := cmp.Or(v.Part, v.Name)
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// named finds the variables that a name in an option stands for: one, or all of a part.
func named(variables []gym.Variable, name string) (found []int, err error) {
	for i, v := range variables {
		if name != "" && (v.Name == name || v.Part == name) {
			found = append(found, i)
		}
	}
	if found == nil {
		return nil, errors.New(settings.Unknown("state variable", name, parts(variables)))
	}
	return found, nil
}
