package node

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gracePeriod is how long a program has to end by itself.
const gracePeriod = 5 * time.Second

var restartBackoff = wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Steps: 10, Cap: 5 * time.Second}

// process is a pod's program, restarted whenever it exits.
type process struct {
	pod  types.UID
	stop func()
}

// run refreshes the pod's volumes and makes sure that its program runs.
func (n *node) run(ctx context.Context, pod *corev1.Pod) error {
	key := client.ObjectKeyFromObject(pod)
	if err := n.writeVolumes(ctx, pod); err != nil {
		return err
	}
	if running, ok := n.processes.Load(key); ok && running.(*process).pod == pod.UID {
		return nil
	}
	if err := n.writeKubeconfig(ctx, pod); err != nil {
		return err
	}
	pod = pod.DeepCopy()
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	n.processes.Store(key, &process{pod: pod.UID, stop: func() {
		cancel()
		<-done
	}})
	go func() {
		defer close(done)
		_ = restartBackoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
			ctrl.LoggerFrom(ctx).Info("A pod's process ended", "result", n.launch(ctx, pod))
			return false, nil
		})
	}()
	return nil
}

// launch runs the pod's program once.
func (n *node) launch(ctx context.Context, pod *corev1.Pod) error {
	addresses, err := n.assignPorts(pod)
	if err != nil {
		return err
	}
	args, env := n.invocation(pod, addresses)
	command := n.Command(args)
	command.Env = env
	return n.runOnce(ctx, command, args)
}

func (n *node) stop(pod types.NamespacedName) {
	if running, ok := n.processes.LoadAndDelete(pod); ok {
		running.(*process).stop()
		_ = os.RemoveAll(n.podDir(running.(*process).pod))
	}
}

// runOnce runs command to its end, with its output in PROGRAM.log and its process ID in PROGRAM.pid.
func (n *node) runOnce(ctx context.Context, command *exec.Cmd, args []string) error {
	base := filepath.Join(n.Dir, args[0])
	log, err := os.OpenFile(base+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	// The pipe closes when this process dies, however it dies, and takes the pod with it.
	lifeline, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	if n.Started != nil {
		n.Started(args, command.Process)
	}
	defer context.AfterFunc(ctx, func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		time.AfterFunc(gracePeriod, func() { _ = lifeline.Close() })
	})()
	return errors.Join(os.WriteFile(base+".pid", []byte(strconv.Itoa(command.Process.Pid)+"\n"), 0o600), command.Wait())
}
