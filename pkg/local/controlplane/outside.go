package controlplane

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// KubernetesVariable is the environment variable that gives Options.Kubernetes to a new folder of axle up, and to tests.
const KubernetesVariable = "AXLE_KUBERNETES"

const (
	apiServerProgram         = "kube-apiserver"
	controllerManagerProgram = "kube-controller-manager"
)

// FindKubernetes checks a value for Options.Kubernetes, and makes it absolute.
func FindKubernetes(dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("the Kubernetes in %s can run only on Linux", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, program := range []string{apiServerProgram, controllerManagerProgram} {
		if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil {
			return "", fmt.Errorf("%s holds no %s to run", dir, program)
		}
	}
	return dir, nil
}

// runOutsideAPIServer gives up the listener, which kube-apiserver cannot inherit, and has it listen in the same place.
func (o Options) runOutsideAPIServer(ctx context.Context) error {
	host, port, err := net.SplitHostPort(o.Listener.Addr().String())
	if err != nil {
		return err
	}
	if err := o.Listener.Close(); err != nil {
		return err
	}
	return runOutside(ctx, o.Kubernetes, apiServerProgram, append(o.apiServerFlags(), "--bind-address="+host, "--secure-port="+port))
}

// runOutside runs a program that dies with this process, however that dies, and returns why it stopped.
func runOutside(ctx context.Context, dir, program string, flags []string) error {
	command := exec.CommandContext(ctx, filepath.Join(dir, program), flags...)
	command.Stdout, command.Stderr, command.SysProcAttr = os.Stderr, os.Stderr, diesWithThread()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w", command.Path, err)
	}
	return fmt.Errorf("%s exited", command.Path)
}
