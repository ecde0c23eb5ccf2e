// Package local runs a hub and its spokes on this machine, a process for each cluster, with their data in one folder.
package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/axlefleet/axle/pkg/local/controlplane"
)

// Hub names the hub's cluster in a folder.
const Hub = "hub"

// format is the version of a folder's layout.
const format = 1

// errLocked means that another process holds a lock.
var errLocked = errors.New("locked by another process")

// Folder is the absolute path of a data folder. Axle touches only its own files there, so it may hold others.
type Folder string

// Settings is what a folder remembers from one axle up to the next.
type Settings struct {
	Format int `json:"format"`
	// Spokes is how many clusters named spoke1, spoke2… join the hub.
	Spokes int `json:"spokes"`
	// Simulate adds the stand-in installer, and has the stand-in nodes report workloads ready.
	Simulate bool `json:"simulate"`
	// Listen is the hub's address and port; port 0 is a free one, kept from then on.
	Listen string `json:"listen"`
	// Advertise is the name or address that spokes dial, if it is not that of Listen.
	Advertise string `json:"advertise,omitempty"`
	// Kubernetes, if set, is the absolute path of a folder whose programs run in place of the embedded ones.
	Kubernetes string `json:"kubernetes,omitempty"`
}

// Open names the folder at dir, which need not exist.
func Open(dir string) (Folder, error) {
	path, err := filepath.Abs(dir)
	return Folder(path), err
}

// Kubeconfig is the file with the credentials of a cluster's administrator.
func (f Folder) Kubeconfig(cluster string) string { return f.path(cluster + ".kubeconfig") }

// Repositories is the folder whose Git repositories a simulated hub serves.
func (f Folder) Repositories() string { return f.clusterPath(Hub, "repositories") }

func (f Folder) path(elements ...string) string {
	return filepath.Join(append([]string{string(f)}, elements...)...)
}

func (f Folder) clusterPath(cluster string, elements ...string) string {
	return f.path(append([]string{"clusters", cluster}, elements...)...)
}

func (f Folder) settingsFile() string { return f.path("axle.json") }

// Settings returns the remembered settings, or the defaults for a new folder.
func (f Folder) Settings() (Settings, error) {
	settings := Settings{Format: format, Listen: loopback + ":0"}
	if _, err := os.Stat(f.settingsFile()); errors.Is(err, fs.ErrNotExist) {
		settings.Kubernetes = os.Getenv(controlplane.KubernetesVariable)
	}
	if err := load(f.settingsFile(), &settings); err != nil {
		return Settings{}, err
	}
	if settings.Format != format {
		return Settings{}, fmt.Errorf("%s has format %d, and this axle reads format %d; use a newer axle", f.settingsFile(), settings.Format, format)
	}
	return settings, nil
}

// clusters names every cluster that has data in the folder.
func (f Folder) clusters() ([]string, error) {
	entries, err := os.ReadDir(f.path("clusters"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if _, err := os.Stat(f.recordFile(entry.Name())); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// claim keeps other axle commands out of the folder until the returned file is closed.
func (f Folder) claim() (*os.File, error) {
	file, err := lock(string(f))
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("folder %s is in use by another axle up or down; wait for it, or pass another --dir", f)
	}
	return file, err
}

// lock takes a folder's lock, which the system frees when its last holder exits, however it exits.
func lock(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errLocked
		}
		return nil, err
	}
	return file, nil
}

// load reads a JSON file into value, which a missing file leaves as it is.
func load(file string, value any) error {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func store(file string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(file, append(text, '\n'), 0o600)
}
