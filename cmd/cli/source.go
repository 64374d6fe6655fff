package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	client "github.com/peekgym/peekgym/clients/go"
	"github.com/peekgym/peekgym/gym"
)

// place is where a command's environments run: in this process, or on the server at --url.
type place struct{ url string }

func placeFlag(command *cobra.Command) *place {
	p := new(place)
	command.Flags().StringVar(&p.url, "url", "", "run the environments on this server; its token is $PEEKGYM_TOKEN")
	return p
}

func (p *place) dial(ctx context.Context) (*client.Conn, error) {
	// An interrupt must leave time to save, so it does not cut a connection that is being made.
	return client.Dial(context.WithoutCancel(ctx), client.Config{URL: p.url, Token: os.Getenv("PEEKGYM_TOKEN"), Owner: true})
}

// remote is an environment with a connection of its own, so that several can step at once.
type remote struct {
	*client.Env
	conn *client.Conn
}

func (r remote) Close() error { return r.conn.Close() }

func (p *place) source(ctx context.Context, task *gym.Task) agents.Source {
	if p.url == "" {
		return agents.Local(task)
	}
	return agents.Source{Task: task, Open: func(batch gym.Batch) (gym.Env, error) {
		conn, err := p.dial(ctx)
		if err != nil {
			return nil, err
		}
		env, err := conn.Make(task.ID, task.Options(), batch)
		if err != nil {
			_ = conn.Close()
			return nil, err
		}
		return remote{env, conn}, nil
	}}
}
