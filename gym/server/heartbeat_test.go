package server_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/gym/server"
)

func TestAnIdleClientGetsPongsAndNoPing(t *testing.T) {
	idle := dial(t, servertest.Serve(t, server.Config{Heartbeat: time.Millisecond}))
	enough := errors.New("enough")
	pongs := 0
	idle.SetPongHandler(func(string) error {
		pongs++
		if pongs == 5 {
			return enough
		}
		return nil
	})
	idle.SetPingHandler(func(string) error { return errors.New("a ping") })
	_, _, err := idle.ReadMessage()
	require.ErrorIs(t, err, enough)
}
