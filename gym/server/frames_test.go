package server

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
)

func TestAServerWithoutARecorderRefusesOnlyToRender(t *testing.T) {
	s := New(Config{Catalog: envs.Catalog()})
	conn := &connection{Server: s, account: account{limits: &s.Limits, total: &s.reserved}, envs: map[uint32]*hosted{}}
	for _, request := range []string{`{"verb":"make","task":"Chain-v0"}`, `{"verb":"reset","env":1}`} {
		_, err := conn.handleText(strings.NewReader(request))
		require.NoError(t, err)
	}
	for _, request := range []string{`{"verb":"make","task":"Chain-v0","render":true}`, `{"verb":"render","env":1}`} {
		_, err := conn.handleText(strings.NewReader(request))
		require.ErrorContains(t, err, "this server cannot render")
		require.Equal(t, wire.BadRequest, gym.AsError(err, "").Code)
	}
}
