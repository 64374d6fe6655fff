package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// progress keeps one line up to date on a terminal. Anywhere else it is silent.
type progress struct {
	terminal *os.File
	turn     sync.Mutex
	shown    time.Time
}

func newProgress(command *cobra.Command) *progress {
	if file, ok := command.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progress{terminal: file}
	}
	return new(progress)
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
	p.shown = time.Time{}
	p.say("")
}
