// Controlplane runs the embedded control plane for a test, in the folder that its argument names.
// It prints a line when the API server is ready, starts Kubernetes' controllers when it reads a line,
// and exits when its input closes, so that it cannot outlive the test.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"

	"github.com/axlefleet/axle/pkg/local/controlplane"
)

func main() {
	options := controlplane.Options{Host: "127.0.0.1", Disposable: true, Kubernetes: os.Getenv(controlplane.KubernetesVariable)}
	etcd := flag.Bool("etcd", false, "run only etcd")
	flag.BoolVar(&options.EtcdApart, "etcd-apart", false, "run all but etcd")
	flag.StringVar(&options.AuditPolicy, "audit-policy", "", "record the requests that this file names in "+controlplane.AuditLog)
	flag.Parse()
	options.Dir = flag.Arg(0)

	input := bufio.NewReader(os.Stdin)
	if !*etcd {
		serve(options, input)
	} else if err := controlplane.StartEtcd(options); err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, input)
}

func serve(options controlplane.Options, input *bufio.Reader) {
	ctx := context.Background()
	var err error
	if options.Listener, err = net.Listen("tcp", options.Host+":0"); err != nil {
		log.Fatal(err)
	}
	plane, err := controlplane.Start(ctx, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ready")
	if _, err := input.ReadString('\n'); err == nil {
		go func() { log.Fatal(plane.RunControllers(ctx)) }()
	}
}
