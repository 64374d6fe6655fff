package client

import (
	"github.com/peekgym/peekgym/gym/wire"
)

// Live lists the server's environments, whoever made them. It needs the server's token, or [Config.Owner].
func (c *Conn) Live() ([]wire.Live, error) {
	var reply wire.Lives
	err := c.Call(wire.Envelope{Verb: "live"}, &reply)
	return reply.Envs, err
}

// Watch returns the moments of a live environment's lane 0 since the last call. The first call names its task.
// Another connection's environment needs what [Conn.Live] does.
func (c *Conn) Watch(live uint64) (reply wire.Watched, err error) {
	err = c.Call(wire.Watch{Envelope: wire.Envelope{Verb: "watch"}, Live: live}, &reply)
	return reply, err
}

// Live is the environment's number in the server's list.
func (e *Env) Live() uint64 { return e.live }
