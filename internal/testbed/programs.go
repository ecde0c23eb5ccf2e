package testbed

import (
	"os"
	"os/exec"
	"strings"
	"sync"
)

// ControlPlane returns the path of the program in the controlplane folder.
var ControlPlane = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("AXLE_TEST_CONTROLPLANE"); path != "" {
		return path, nil
	}
	return tool("controlplane")
})

// Axle returns the path of the axle binary.
var Axle = sync.OnceValues(func() (string, error) { return tool("axle") })

// tool links a program once for all test packages: the go command keeps tools in its build cache.
func tool(name string) (string, error) {
	build := exec.Command("go", "tool", "-n", name)
	build.Dir, build.Stderr = Root(), os.Stderr
	path, err := build.Output()
	return strings.TrimSpace(string(path)), err
}
