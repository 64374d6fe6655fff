//go:build !glfw

package window

import (
	"context"
	"errors"
)

// Check says whether a window can be opened.
func Check() error {
	return errors.New("this build has no window: record with --gif FILE, or run `make window` in a clone for one that has")
}

// Show plays in a window until it is closed or ctx ends.
func Show(context.Context, *Player, int) error { return Check() }
