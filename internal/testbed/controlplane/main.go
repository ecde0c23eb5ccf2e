// Controlplane runs the embedded control plane for a test, in the folder that its argument names.
// It prints a line when the API server is ready, starts Kubernetes' controllers when it reads a line,
// and exits when its input closes, so that it cannot outlive the test.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"

	"github.com/axlefleet/axle/pkg/local/controlplane"
)

func main() {
	const host = "127.0.0.1"
	ctx, input := context.Background(), bufio.NewReader(os.Stdin)
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		log.Fatal(err)
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{Dir: os.Args[1], Listener: listener, Host: host, Disposable: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ready")
	if _, err := input.ReadString('\n'); err != nil {
		return
	}
	go func() { log.Fatal(plane.RunControllers(ctx)) }()
	_, _ = io.Copy(io.Discard, input)
}
