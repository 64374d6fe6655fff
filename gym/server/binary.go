package server

import (
	"errors"
	"io"
	"strconv"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

func (c *connection) handleBinary(message io.Reader) ([]byte, error) {
	if n, err := io.ReadFull(message, c.header[:]); err != nil {
		return nil, gym.Errorf(wire.BadRequest, "a binary request begins with a header of %d bytes; this one has %d", wire.HeaderSize, n)
	}
	header := wire.ReadHeader(c.header[:])
	c.id = strconv.AppendUint(c.digits[:0], uint64(header.ID), 10)
	var answer func(*connection, *hosted, wire.Header, io.Reader) ([]byte, error)
	switch header.Verb {
	case wire.VerbStep:
		answer = (*connection).binaryStep
	case wire.VerbReset:
		answer = (*connection).binaryReset
	case wire.VerbRender:
		answer = (*connection).binaryRender
	case wire.VerbAttach:
		return c.attach(message)
	case wire.VerbRing:
		return c.ring(header)
	default:
		return nil, gym.Errorf(wire.UnknownVerb, "unknown binary verb %d; 1 is reset and 2 is step", header.Verb).In("verb")
	}
	env, err := c.find(header.Env)
	if err != nil {
		return nil, err
	}
	return answer(c, env, header, message)
}

func (c *connection) binaryStep(env *hosted, header wire.Header, message io.Reader) ([]byte, error) {
	body := env.request[wire.HeaderSize:]
	n, err := io.ReadFull(message, body)
	if err == nil {
		_, err = io.ReadFull(message, c.header[:1])
	}
	if n < len(body) || !errors.Is(err, io.EOF) {
		column := env.frame.Actions
		got := "more"
		if n < len(body) {
			got = strconv.Itoa(n)
		}
		return nil, gym.Errorf(gym.BadAction, "actions must be %d bytes (%s of shape %v), but the request has %s",
			len(body), column.Dtype, column.Shape, got).In("actions")
	}
	return env.answerStep(header)
}

// readArguments reads the JSON, if there is any, that follows a header.
func (c *connection) readArguments(message io.Reader, arguments any) error {
	text, err := c.readText(message)
	if err != nil || len(text) == 0 {
		return err
	}
	return wire.Decode(text, arguments)
}

func (c *connection) binaryReset(env *hosted, header wire.Header, message io.Reader) ([]byte, error) {
	var arguments wire.ResetArguments
	if err := c.readArguments(message, &arguments); err != nil {
		return nil, err
	}
	return env.answerReset(header, arguments)
}
