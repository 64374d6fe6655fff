package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/peekgym/peekgym/internal/printed"
)

// progress keeps one line up to date on a terminal. Anywhere else it gives only its notes.
type progress struct {
	notes    io.Writer
	terminal *os.File
	turn     sync.Mutex
	shown    time.Time
}

func newProgress(command *cobra.Command) *progress {
	if file, ok := command.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progress{notes: file, terminal: file}
	}
	return &progress{notes: command.ErrOrStderr()}
}

func (p *progress) say(format string, args ...any) {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.terminal != nil && time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		fmt.Fprintf(p.terminal, "\r\x1b[K%.79s", fmt.Sprintf(format, args...))
	}
}

func (p *progress) clear() {
	p.turn.Lock()
	defer p.turn.Unlock()
	p.erase()
}

func (p *progress) erase() {
	if p.terminal != nil {
		fmt.Fprint(p.terminal, "\r\x1b[K")
	}
}

// warn prints a line that stays.
func (p *progress) warn(err error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	p.erase()
	fmt.Fprintln(p.notes, "warning:", printed.Text(err.Error()))
}
