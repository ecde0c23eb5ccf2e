package kustomize

import (
	"encoding/gob"
	"errors"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Kustomize cannot be cancelled, keeps state in globals, and a patch of thirty lines can ask it for a terabyte. So it
// runs in a worker: this same program, started under workerName. The worker asks its parent for each file.

const (
	workerName = "axle-kustomize"
	// exitMemory is the worker's exit code at its memory limit.
	exitMemory = 3
)

// job is what a parent sends first.
type job struct {
	Dir     string
	Overlay map[string][]byte
	Memory  int64
}

// request is what a worker sends: a question about a file or, at last, its result.
type request struct {
	Stat, Read string
	Result     *answer
}

// answer is a file's content and kind, or a build's output.
type answer struct {
	Content []byte
	IsDir   bool
	Error   string
}

func answerOf(content []byte, err error) *answer {
	if err != nil {
		return &answer{Error: err.Error()}
	}
	return &answer{Content: content}
}

func (a *answer) err() error {
	if a.Error == "" {
		return nil
	}
	return errors.New(a.Error)
}

// Turning into the worker here, and not in main, makes every program that can call Build able to serve it.
func init() {
	if len(os.Args) == 1 && os.Args[0] == workerName {
		p := &parent{gob.NewEncoder(os.Stdout), gob.NewDecoder(os.Stdin)}
		os.Stdout = os.Stderr
		debug.SetMaxStack(64 << 20)
		for {
			p.serve()
		}
	}
}

// parent is the worker's end of the pipes. The worker exits when they close.
type parent struct {
	to   *gob.Encoder
	from *gob.Decoder
}

func (p *parent) serve() {
	var j job
	exitIf(p.from.Decode(&j))
	done := make(chan struct{})
	defer close(done)
	go guard(j.Memory, done)
	exitIf(p.to.Encode(request{Result: answerOf(build(newSandbox(p, j.Overlay), j.Dir))}))
}

func (p *parent) ask(r request) (answer, error) {
	var a answer
	exitIf(p.to.Encode(r))
	exitIf(p.from.Decode(&a))
	return a, a.err()
}

func exitIf(err error) {
	if err != nil {
		os.Exit(1)
	}
}

// guard ends the process when a build passes its memory limit, or has lost its parent.
func guard(limit int64, done <-chan struct{}) {
	debug.SetMemoryLimit(limit / 8 * 7) // Garbage alone must not reach the limit.
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	for owner, ticks := os.Getppid(), time.Tick(2*time.Millisecond); os.Getppid() == owner; {
		metrics.Read(samples)
		if int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()-samples[2].Value.Uint64()) > limit {
			os.Exit(exitMemory)
		}
		select {
		case <-done:
			return
		case <-ticks:
		}
	}
	os.Exit(1)
}
