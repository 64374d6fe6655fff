package sense

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// scaled returns the variables with the noise that the option noise_scale gives them, as JSON's reader gives that.
func scaled(variables []gym.Variable, option any) ([]gym.Variable, error) {
	variables = slices.Clone(variables)
	if err := setScales(variables, option); err != nil {
		return nil, gym.Errorf(gym.BadOption, "option noise_scale: %v", err).In("noise_scale")
	}
	for _, v := range variables {
		if v.Label {
			return nil, gym.Errorf(gym.BadOption, "sensing=noise needs a state of amounts, and %s is discrete or an image; try skip or select",
				v.Part).In("sensing")
		}
	}
	for _, v := range variables {
		if math.IsInf(v.Noise, 0) {
			return nil, gym.Errorf(gym.BadOption, "sensing=noise needs a scale for field %s, which has no bounds to take one from; "+
				"give noise_scale, the largest error: one number, or one for each field", v.Name).In("noise_scale")
		}
	}
	if !slices.ContainsFunc(variables, func(v gym.Variable) bool { return v.Noise > 0 }) {
		return nil, gym.Errorf(gym.BadOption, "sensing=noise needs a noise scale above 0; give noise_scale").In("sensing")
	}
	return variables, nil
}

func setScales(variables []gym.Variable, option any) (err error) {
	switch option := option.(type) {
	case nil:
	case []any:
		if len(option) != len(variables) {
			return fmt.Errorf("has %d scales, and the state has %d variables", len(option), len(variables))
		}
		for v := 0; v < len(variables) && err == nil; v++ {
			variables[v].Noise, err = readScale(option[v])
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(option)) {
			if err := setNamedScale(variables, name, option[name]); err != nil {
				return err
			}
		}
	default:
		for v := 0; v < len(variables) && err == nil; v++ {
			variables[v].Noise, err = readScale(option)
		}
	}
	return err
}

// setNamedScale takes one scale for a whole part, or a list with one for each of its variables.
func setNamedScale(variables []gym.Variable, name string, value any) error {
	found, err := named(variables, name)
	if err != nil {
		return err
	}
	if _, nested := value.(map[string]any); nested || value == nil {
		return errScale
	}
	part := make([]gym.Variable, len(found))
	if err := setScales(part, value); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	for i, v := range found {
		variables[v].Noise = part[i].Noise
	}
	return nil
}

var errScale = errors.New("must be a number from 0 to 1e12, a list with one for each variable, or {name: number}")

func readScale(value any) (float64, error) {
	scale, ok := value.(float64)
	if !ok || scale < 0 || scale > 1e12 {
		return 0, errScale
	}
	return scale, nil
}
