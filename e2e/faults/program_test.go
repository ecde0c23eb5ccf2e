package faults

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"
)

// program is one executable's succession of processes, of which the current one can be killed.
type program struct {
	t *testing.T
	// profiles is the address of its Go profiles, if it is watched for growth.
	profiles string

	mu            sync.Mutex
	end           context.CancelFunc
	starts, kills int
	// downtime is how long the next kill keeps it down, and restartAt when the last one ends.
	downtime  time.Duration
	restartAt time.Time
}

// command waits out any downtime, and prepares the next process.
func (p *program) command(path string, args ...string) *exec.Cmd {
	p.mu.Lock()
	restartAt := p.restartAt
	p.mu.Unlock()
	select {
	case <-time.After(time.Until(restartAt)):
	case <-p.t.Context().Done():
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	ctx, cancel := context.WithCancel(p.t.Context())
	p.end = cancel
	p.starts++
	command := exec.CommandContext(ctx, path, args...)
	command.Cancel = func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		err := command.Process.Kill()
		if err == nil {
			p.kills++
			p.restartAt = time.Now().Add(p.downtime)
		}
		return err
	}
	return command
}

// kill returns once a running process has been sent SIGKILL, so every fault that is counted took place.
func (p *program) kill(downtime time.Duration) {
	p.mu.Lock()
	before := p.kills
	p.downtime = downtime
	p.mu.Unlock()
	await(p.t, func(context.Context) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.kills > before {
			return nil
		}
		p.end()
		return errors.New("no process runs to be killed")
	})
}

func (p *program) started() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.starts
}

// supervise keeps the test control plane running until the test ends, and calls ended after each of its processes.
func (p *program) supervise(logFile string, ended func(), path string, args ...string) {
	var running sync.WaitGroup
	p.t.Cleanup(running.Wait)
	running.Go(func() {
		for p.t.Context().Err() == nil {
			if err := runLogged(p.command(path, args...), logFile); err != nil {
				p.t.Errorf("starting %s: %v", path, err)
				return
			}
			ended()
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// runLogged fails only if the command could not start.
func runLogged(command *exec.Cmd, logFile string) error {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command.Stderr = log
	// A line starts Kubernetes' controllers, and the pipe's end takes the process with this one.
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	_, _ = io.WriteString(input, "\n")
	_ = command.Wait()
	return nil
}
