package local

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

const loopback = "127.0.0.1"

// Ports are drawn from below the range of outgoing connections, which would take a cluster's port while it is down.
const (
	firstPort = 20000
	portCount = 12000
	// portPatience covers the moment that a killed process takes to free its port.
	portPatience = time.Second
)

// record is what a cluster keeps across restarts, besides its data.
type record struct {
	APIPort int `json:"apiPort,omitempty"`
	GitPort int `json:"gitPort,omitempty"`
	// Site and Installation name the ClusterDeployment that a simulated site was booted for.
	Site         string    `json:"site,omitempty"`
	Installation types.UID `json:"installation,omitempty"`
}

func (f Folder) recordFile(cluster string) string { return f.clusterPath(cluster, "cluster.json") }

func (f Folder) record(cluster string) (r record, err error) {
	err = load(f.recordFile(cluster), &r)
	return r, err
}

// GitURL is where a simulated hub serves one of Repositories.
func (f Folder) GitURL(repository string) (string, error) {
	r, err := f.record(Hub)
	return fmt.Sprintf("http://%s:%d/%s", loopback, r.GitPort, repository), err
}

// listen opens the cluster's ports, the same ones as last time: its API server's, then a simulated hub's Git server's.
func (f Folder) listen(ctx context.Context, cluster string) ([]*os.File, error) {
	settings, err := f.Settings()
	if err != nil {
		return nil, err
	}
	r, err := f.record(cluster)
	if err != nil {
		return nil, err
	}
	host := loopback
	if cluster == Hub {
		var port int
		if host, port, err = splitAddress(settings.Listen); err != nil {
			return nil, err
		} else if port != 0 {
			r.APIPort = port
		}
	}
	api, err := listenOn(ctx, host, &r.APIPort)
	if err != nil {
		return nil, err
	}
	files := []*os.File{api}
	if cluster == Hub && settings.Simulate {
		git, err := listenOn(ctx, loopback, &r.GitPort)
		if err != nil {
			return files, err
		}
		files = append(files, git)
	}
	return files, store(f.recordFile(cluster), r)
}

// listenOn listens on *port, or if that is 0, on a free one that it stores there.
func listenOn(ctx context.Context, host string, port *int) (*os.File, error) {
	var listener net.Listener
	var address string
	err := wait.PollUntilContextTimeout(ctx, poll, portPatience, true, func(context.Context) (bool, error) {
		candidate := *port
		if candidate == 0 {
			candidate = firstPort + rand.IntN(portCount)
		}
		address = net.JoinHostPort(host, strconv.Itoa(candidate))
		var err error
		if listener, err = net.Listen("tcp", address); errors.Is(err, syscall.EADDRINUSE) {
			return false, nil
		}
		*port = candidate
		return true, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return nil, fmt.Errorf("port %s is taken by another program; stop it, then run axle up again", address)
	}
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return listener.(*net.TCPListener).File()
}

func splitAddress(address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", 0, fmt.Errorf("address %s: the port must be a number from 0 to 65535", address)
	}
	return host, int(number), nil
}

// Host is the name or address at which others reach the hub.
func (s Settings) Host() (string, error) {
	host, _, err := splitAddress(s.Listen)
	switch {
	case err != nil || s.Advertise != "":
		return s.Advertise, err
	case host == "" || net.ParseIP(host).IsUnspecified():
		return "", fmt.Errorf("address %s names no host that spokes could dial; pass --advertise", s.Listen)
	}
	return host, nil
}
