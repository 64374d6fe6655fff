//go:build !linux

package shared

import "errors"

// New is not supported here.
func New(int) (*Memory, error) { return nil, errors.ErrUnsupported }
