package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"
)

// The hidden first arguments with which axle runs itself again.
const (
	// ClusterCommand, followed by a folder and a cluster's name, must call Folder.Serve.
	ClusterCommand = "serve-cluster"
	// PodCommand, followed by a program's name and arguments, must run that program until standard input closes.
	PodCommand = "serve-pod"
)

// The descriptors that a cluster's process inherits. The parent opens them, so that it can report a taken port itself.
const (
	lockDescriptor = 3 + iota
	apiDescriptor
	gitDescriptor
)

const (
	poll         = 50 * time.Millisecond
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
)

func (f Folder) executable() string { return f.path("clusters", "axle") }

func (f Folder) pidFile(cluster string) string { return f.path(cluster + ".pid") }

func (f Folder) logFile(cluster string) string { return f.clusterPath(cluster, "cluster.log") }

// keepExecutable copies this program into the folder: clusters start it again long after go run has deleted the original.
func (f Folder) keepExecutable() error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if kept, err := os.Stat(f.executable()); err == nil && kept.Size() == info.Size() && kept.ModTime().Equal(info.ModTime()) {
		return nil
	}
	if err := os.MkdirAll(f.path("clusters"), 0o700); err != nil {
		return err
	}
	// Renamed into place, so that a cluster that is running keeps the old file.
	next := f.executable() + ".next"
	kept, err := os.OpenFile(next, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(kept, source)
	if err := errors.Join(err, kept.Close(), os.Chtimes(next, info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return os.Rename(next, f.executable())
}

// ensure returns when the cluster is ready, and says whether it had to start it.
func (f Folder) ensure(ctx context.Context, cluster string) (started bool, err error) {
	err = wait.PollUntilContextTimeout(ctx, poll, startTimeout, true, func(ctx context.Context) (bool, error) {
		// Asked every time: a process that was just killed holds its lock for a moment longer.
		held, err := lock(f.clusterPath(cluster))
		if errors.Is(err, errLocked) {
			return f.ready(ctx, cluster), nil
		}
		if err != nil {
			return false, err
		}
		defer held.Close()
		if started {
			return false, fmt.Errorf("it exited: %s (see %s)", lastLine(f.logFile(cluster)), f.logFile(cluster))
		}
		started = true
		return false, f.spawn(ctx, cluster, held)
	})
	if err != nil {
		return started, fmt.Errorf("starting %s: %w", cluster, err)
	}
	return started, nil
}

func (f Folder) spawn(ctx context.Context, cluster string, held *os.File) error {
	listeners, err := f.listen(ctx, cluster)
	for _, listener := range listeners {
		defer listener.Close()
	}
	if err != nil {
		return err
	}
	log, err := os.OpenFile(f.logFile(cluster), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	if err := os.RemoveAll(f.readyFile(cluster)); err != nil {
		return err
	}
	command := exec.Command(f.executable(), ClusterCommand, string(f), cluster)
	command.Stdout, command.Stderr = log, log
	command.ExtraFiles = append([]*os.File{held}, listeners...)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }()
	return renameio.WriteFile(f.pidFile(cluster), []byte(strconv.Itoa(command.Process.Pid)+"\n"), 0o600)
}

// readyFile exists once the cluster's process has installed what it must.
func (f Folder) readyFile(cluster string) string { return f.clusterPath(cluster, "ready") }

func (f Folder) ready(ctx context.Context, cluster string) bool {
	if _, err := os.Stat(f.readyFile(cluster)); err != nil {
		return false
	}
	config, err := clientcmd.BuildConfigFromFlags("", f.Kubeconfig(cluster))
	if err != nil {
		return false
	}
	config.Timeout = time.Second
	server, err := discovery.NewDiscoveryClientForConfig(config)
	return err == nil && server.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil
}

// stop ends a cluster's process and its pods, and says whether it was running.
// etcd has synced all that it acknowledged, so there is nothing that a gentler stop would save.
func (f Folder) stop(ctx context.Context, cluster string) (stopped bool, err error) {
	err = wait.PollUntilContextTimeout(ctx, poll, stopTimeout, true, func(context.Context) (bool, error) {
		held, err := lock(f.clusterPath(cluster))
		if err == nil {
			return true, errors.Join(os.RemoveAll(f.pidFile(cluster)), held.Close())
		}
		if !errors.Is(err, errLocked) {
			return false, err
		}
		// The ID is trusted only while the lock is held: once the process is gone, another may have it.
		var pid int
		if err := load(f.pidFile(cluster), &pid); err != nil || pid <= 1 {
			return false, err
		}
		stopped = true
		_ = syscall.Kill(-pid, syscall.SIGKILL)
		return false, nil
	})
	if err != nil {
		return stopped, fmt.Errorf("stopping %s: %w", cluster, err)
	}
	return stopped, nil
}

// erase stops a cluster and deletes its data.
func (f Folder) erase(ctx context.Context, cluster string) error {
	if _, err := os.Stat(f.clusterPath(cluster)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, err := f.stop(ctx, cluster); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(f.Kubeconfig(cluster)), os.RemoveAll(f.clusterPath(cluster)))
}

func lastLine(file string) string {
	text, _ := os.ReadFile(file)
	text = bytes.TrimSpace(text)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}
