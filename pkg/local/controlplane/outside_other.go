//go:build !linux

package controlplane

import "syscall"

// diesWithThread has no meaning here, which is why FindKubernetes refuses.
func diesWithThread() *syscall.SysProcAttr { return nil }
