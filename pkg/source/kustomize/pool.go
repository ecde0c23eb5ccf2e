package kustomize

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ErrWorker means that the process of a build did not start or was killed, so that the same build may yet succeed.
var ErrWorker = errors.New("the build crashed")

// The limits of a build are environment variables, since all three programs build.
const (
	memoryVariable, defaultMemory   = "AXLE_KUSTOMIZE_MEMORY", "320Mi"
	timeoutVariable, defaultTimeout = "AXLE_KUSTOMIZE_TIMEOUT", "2m"
)

// idleLifetime keeps a worker for the next build, which then need not parse Kubernetes' schema again.
const idleLifetime = 20 * time.Second

type limits struct {
	memory  resource.Quantity
	timeout time.Duration
}

func readLimits() (l limits, err error) {
	if l.memory, err = resource.ParseQuantity(cmp.Or(os.Getenv(memoryVariable), defaultMemory)); err != nil || l.memory.Sign() <= 0 {
		return l, fmt.Errorf("%s must be an amount such as %s", memoryVariable, defaultMemory)
	}
	if l.timeout, err = time.ParseDuration(cmp.Or(os.Getenv(timeoutVariable), defaultTimeout)); err != nil || l.timeout <= 0 {
		return l, fmt.Errorf("%s must be a duration such as %s", timeoutVariable, defaultTimeout)
	}
	return l, nil
}

// workers has two turns, so that one slow build does not hold up all others.
var workers = pool{turns: make(chan struct{}, 2)}

type pool struct {
	turns chan struct{}
	mu    sync.Mutex
	idle  []*worker
}

// run has a worker do a job on files. An error is the worker's own failure, and not a fault that Kustomize found.
func (p *pool) run(j job, files fs.FS, l limits) (*answer, error) {
	p.turns <- struct{}{}
	defer func() { <-p.turns }()
	w := p.take(func(*worker) bool { return true })
	if w == nil {
		var err error
		if w, err = startWorker(); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrWorker, err)
		}
	}
	deadline := time.AfterFunc(l.timeout, w.kill)
	result, err := w.converse(j, files)
	inTime := deadline.Stop()
	if err == nil && inTime {
		p.rest(w)
		return result, nil
	}
	switch state := w.stop(); {
	case !inTime:
		return nil, fmt.Errorf("the build is over its time limit of %s (%s)", l.timeout, timeoutVariable)
	case state.ExitCode() == exitMemory:
		return nil, fmt.Errorf("the build is over its memory limit of %s (%s)", &l.memory, memoryVariable)
	default:
		return nil, fmt.Errorf("%w: %s", ErrWorker, state)
	}
}

func (p *pool) take(wanted func(*worker) bool) *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, wanted)
	if i < 0 {
		return nil
	}
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	w.expiry.Stop()
	return w
}

func (p *pool) rest(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.Insert(p.idle, 0, w)
	w.expiry = time.AfterFunc(idleLifetime, func() {
		if p.take(func(idle *worker) bool { return idle == w }) != nil {
			w.stop()
		}
	})
}

// worker is the parent's end of a worker.
type worker struct {
	command *exec.Cmd
	to      *gob.Encoder
	from    *gob.Decoder
	expiry  *time.Timer
}

func startWorker() (*worker, error) {
	// On Linux this is the running program even after an upgrade has replaced its file.
	program, err := "/proc/self/exe", error(nil)
	if runtime.GOOS != "linux" {
		program, err = os.Executable()
	}
	command := &exec.Cmd{Path: program, Args: []string{workerName}, Env: []string{}}
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(err, inErr, outErr); err != nil {
		return nil, err
	}
	return &worker{command: command, to: gob.NewEncoder(in), from: gob.NewDecoder(out)}, command.Start()
}

// kill fails only if the worker has ended already.
func (w *worker) kill() { _ = w.command.Process.Kill() }

func (w *worker) stop() *os.ProcessState {
	w.kill()
	_ = w.command.Wait() // The state says how it ended.
	return w.command.ProcessState
}

func (w *worker) converse(j job, files fs.FS) (*answer, error) {
	for next := any(j); ; {
		var r request
		if err := w.to.Encode(next); err != nil {
			return nil, err
		}
		if err := w.from.Decode(&r); err != nil || r.Result != nil {
			return r.Result, err
		}
		next = lookUp(files, r)
	}
}

func lookUp(files fs.FS, r request) *answer {
	info, err := fs.Stat(files, cmp.Or(r.Stat, r.Read))
	switch {
	case err != nil:
		return answerOf(nil, err)
	case r.Read == "":
		return &answer{IsDir: info.IsDir()}
	case info.Size() > maxReadBytes:
		return answerOf(nil, errReads)
	}
	return answerOf(fs.ReadFile(files, r.Read))
}
