package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/printed"
	"github.com/peekgym/peekgym/render"
	"github.com/peekgym/peekgym/render/window"
)

type watchFlags struct {
	*playing
	show        func(any, func(io.Writer)) error
	player      window.Player
	gif, png    string
	size, ticks int
	seed, live  uint64
	list        bool
}

func watchCommand(catalog gym.Catalog, roster agents.Roster) *cobra.Command {
	command := &cobra.Command{
		Use: "watch [TASK] (--agent A | --policy FILE | --url URL)", Short: "Show episodes, or follow somebody's training", Args: cobra.MaximumNArgs(1),
		Long:    "Show episodes in a window, or record one. With only a server's URL, list its environments and follow one.\n\nKeys: " + window.Keys + ".",
		Example: "  peekgym watch PendulumGust-v0 --agent planner --gif gust.gif\n  peekgym watch --url ws://127.0.0.1:8765",
	}
	f, flags := &watchFlags{playing: playingFlags(command, catalog, roster), show: printer(command)}, command.Flags()
	flags.StringVar(&f.gif, "gif", "", "record one episode to this `file`, with no window")
	flags.StringVar(&f.png, "png", "", "save a recording's last frame to this `file`, with no window")
	flags.IntVar(&f.ticks, "ticks", 1000, "end a recording after so many ticks")
	flags.IntVar(&f.size, "size", render.UsualSize, "the frame's side in pixels")
	flags.Float64Var(&f.player.Rate, "rate", 0, "ticks a second (default 20, or 5 for a discrete state)")
	flags.BoolVar(&f.player.Paused, "paused", false, "open the window paused")
	flags.Uint64Var(&f.seed, "seed", 0, "the first episode's seed")
	flags.Uint64Var(&f.live, "env", 0, "the live environment to follow (default: the one with most steps)")
	flags.BoolVar(&f.list, "list", false, "only list the live environments")
	command.RunE = f.run
	return command
}

func (f *watchFlags) recording() bool { return f.gif != "" || f.png != "" }

// check finds what would stop the showing, before anything is trained.
func (f *watchFlags) check(*gym.Task) error {
	if !(f.player.Rate >= 0) || f.ticks < 0 {
		return errors.New("--rate and --ticks cannot be negative")
	}
	err := render.CheckSize(f.size)
	for _, path := range []string{f.gif, f.png} {
		if path != "" && err == nil {
			err = atomicfile.Check(path)
		}
	}
	if err == nil && !f.recording() {
		err = window.Check()
	}
	return err
}

func (f *watchFlags) run(command *cobra.Command, args []string) (err error) {
	var source io.Closer
	if len(args) == 0 && f.file == "" && f.training.agent == "" {
		source, err = f.follow(command)
	} else {
		source, err = f.play(command, args)
	}
	if source != nil {
		defer source.Close()
	}
	if err != nil || f.player.Feed == nil {
		return err
	}
	if f.player.Rate == 0 {
		if f.player.Rate = 5; f.player.Task.Description.Observation.Continuous() {
			f.player.Rate = 20
		}
	}
	if f.recording() {
		return f.record(command.Context())
	}
	fmt.Fprintf(command.ErrOrStderr(), "Keys: %s.\n", window.Keys)
	if err = window.Show(command.Context(), &f.player, f.size); errors.Is(err, errClosed) {
		fmt.Fprintln(command.ErrOrStderr(), "The environment has closed.")
		return nil
	}
	return err
}

func (f *watchFlags) play(command *cobra.Command, args []string) (io.Closer, error) {
	p, err := f.prepare(command, args, f.check)
	if err != nil {
		return nil, err
	}
	feed, err := newPlayFeed(p, f.seed)
	if feed == nil {
		return nil, err
	}
	f.player.Task, f.player.Name, f.player.Feed = p.Task, p.name+" on "+p.Task.Title(), feed
	return feed.env, err
}

func (f *watchFlags) follow(command *cobra.Command) (io.Closer, error) {
	if f.place.url = cmp.Or(f.place.url, os.Getenv("PEEKGYM_URL")); f.place.url == "" {
		return nil, errors.New("give a TASK and --agent NAME, or --policy FILE, or a server's --url")
	}
	conn, err := f.place.dial(command.Context())
	if err != nil {
		return nil, err
	}
	all, err := conn.Live()
	if err == nil {
		err = f.show(all, func(w io.Writer) {
			fmt.Fprintln(w, "env\ttask\tsensing\tlanes\tsteps")
			for _, env := range all {
				fmt.Fprintf(w, "%d\t%s\t%s\t%d\t%d\n", env.Live, printed.Name(env.Task), printed.Name(env.Sensing), env.Lanes, env.Steps)
			}
		})
	}
	switch {
	case err != nil || f.list:
		return conn, err
	case len(all) == 0:
		return conn, errors.New("the server has no live environment; start training with its URL, and try again")
	}
	if err := f.check(nil); err != nil {
		return conn, err
	}
	live := cmp.Or(f.live, slices.MaxFunc(all, func(a, b wire.Live) int { return cmp.Compare(a.Steps, b.Steps) }).Live)
	first, err := conn.Watch(live)
	if err == nil {
		f.player.Task, err = f.task.catalog.Task(first.Task, first.Options)
	}
	f.player.Name, f.player.Feed = fmt.Sprintf("environment %d, %s", live, first.Task), &liveFeed{conn: conn, live: live, asked: time.Now()}
	return conn, err
}
