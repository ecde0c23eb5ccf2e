package faults

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"
)

// program is one executable's succession of processes, of which the current one can be signalled.
type program struct {
	t *testing.T
	// profiles is the address of its Go profiles, if it is watched for growth.
	profiles string

	mu        sync.Mutex
	process   *os.Process
	starts    int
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
	return exec.CommandContext(p.t.Context(), path, args...)
}

func (p *program) started(process *os.Process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.process = process
	p.starts++
}

func (p *program) restarts() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.starts - 1
}

// strike waits for a process that it succeeds on, so that every fault that is counted took place.
func (p *program) strike(blow func(*os.Process) error) {
	await(p.t, func(context.Context) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.process == nil {
			return errors.New("no process runs")
		}
		return blow(p.process)
	})
}

func (p *program) kill(downtime time.Duration) {
	p.strike(func(process *os.Process) error {
		err := process.Kill()
		if err == nil {
			p.process, p.restartAt = nil, time.Now().Add(downtime)
		}
		return err
	})
}

// freeze stops a process as a paused machine would, to wake with all that it believed before.
func (p *program) freeze(d time.Duration) {
	p.strike(func(process *os.Process) error {
		time.AfterFunc(d, func() { _ = process.Signal(syscall.SIGCONT) })
		return process.Signal(syscall.SIGSTOP)
	})
}

// supervise keeps the test control plane running until the test ends, and calls ended after each of its processes.
func (p *program) supervise(logFile string, ended func(), path string, args ...string) {
	var running sync.WaitGroup
	p.t.Cleanup(running.Wait)
	running.Go(func() {
		for p.t.Context().Err() == nil {
			if err := p.runLogged(p.command(path, args...), logFile); err != nil {
				p.t.Errorf("starting %s: %v", path, err)
				return
			}
			ended()
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// runLogged fails only if the command could not start.
func (p *program) runLogged(command *exec.Cmd, logFile string) error {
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
	p.started(command.Process)
	_, _ = io.WriteString(input, "\n")
	_ = command.Wait()
	return nil
}
