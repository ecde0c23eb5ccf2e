// Klusterlet is the agent that joins a cluster to a hub and applies its work.
package main

import (
	"context"
	"os"

	"github.com/axlefleet/axle/pkg/agent"
)

func main() { os.Exit(agent.Program().Main(context.Background(), os.Args[1:])) }
