package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/cli-runtime/pkg/printers"
)

const (
	waitPoll = 100 * time.Millisecond
	// quietWait is how long a wait may last before it explains itself.
	quietWait = time.Second
	clearLine = "\r\x1b[K"
)

// Confirm shows what a destructive command is about to do and asks, unless yes (its --yes flag) is set.
func (e *Env) Confirm(yes bool, question string) error {
	if yes {
		return nil
	}
	if !printers.IsTerminal(e.In) {
		return Usagef("%s\nthere is no terminal to ask on: pass --yes", question)
	}
	_, _ = fmt.Fprintf(e.ErrOut, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(e.In).ReadString('\n')
	if !strings.HasPrefix(strings.ToLower(answer), "y") {
		return errors.New("cancelled; nothing was changed")
	}
	return nil
}

// Wait calls pending until it returns "", showing what it returns meanwhile ("spoke1 to join"):
// one updating line on a terminal, a line per change in a pipe.
func (e *Env) Wait(ctx context.Context, timeout time.Duration, pending func(context.Context) (string, error)) error {
	began, shown, terminal := time.Now(), "", printers.IsTerminal(e.ErrOut)
	if terminal {
		defer func() { _, _ = fmt.Fprint(e.ErrOut, clearLine) }()
	}
	for {
		awaited, err := pending(ctx)
		if ctx.Err() == nil && (err != nil || awaited == "") {
			return err
		}
		switch elapsed := time.Since(began); {
		case elapsed > timeout:
			return fmt.Errorf("gave up after %s waiting for %s", timeout, awaited)
		case elapsed < quietWait || awaited == "":
		case terminal:
			_, _ = fmt.Fprintf(e.ErrOut, "%sWaiting for %s (%s)", clearLine, Line(awaited), elapsed.Round(time.Second))
		case awaited != shown:
			shown = awaited
			e.Notef("Waiting for %s", awaited)
		}
		select {
		case <-ctx.Done():
			return errors.New("stopped waiting; what was started goes on")
		case <-time.After(waitPoll):
		}
	}
}
