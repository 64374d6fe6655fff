package gym

import (
	"errors"
	"fmt"

	"github.com/peekgym/peekgym/internal/printed"
	"github.com/peekgym/peekgym/internal/settings"
)

// Code is a stable name for a kind of error.
type Code string

// The codes of the engine. Package wire adds those of the protocol.
const (
	UnknownTask     Code = "unknown_task"
	BadOption       Code = "bad_option"
	BadAction       Code = "bad_action"
	BadReset        Code = "bad_reset"
	NeedsReset      Code = "needs_reset"
	IntervalTooLong Code = "interval_too_long"
	TooManyLanes    Code = "too_many_lanes"
)

// Error is a refusal. Whatever was refused has changed nothing.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`
	Lane    *int   `json:"lane,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: printed.Text(fmt.Sprintf(format, args...))}
}

// In names the option or action field at fault.
func (e *Error) In(field string) *Error {
	e.Field = field
	return e
}

// At names the lane at fault.
func (e *Error) At(lane int) *Error {
	e.Lane = &lane
	return e
}

// AsError returns err as an Error, with the given code unless it has its own.
func AsError(err error, code Code) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	coded := Errorf(code, "%v", err)
	if setting, ok := errors.AsType[*settings.Error](err); ok {
		coded.Field = setting.Name
	}
	return coded
}
