package local

import (
	"context"
	"fmt"
	"os"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// maxSites bounds the memory that simulated sites take: each is a control plane of about 400 MB.
const maxSites = 10

// sites boots the stand-in installer's clusters in a folder.
type sites struct {
	folder Folder
	// reserving keeps the count of sites true while one is added.
	reserving sync.Mutex
}

// Boot implements installer.Machines.
func (s *sites) Boot(ctx context.Context, site types.NamespacedName, installation types.UID) ([]byte, error) {
	if err := s.reserve(ctx, site, installation); err != nil {
		return nil, err
	}
	if _, err := s.folder.ensure(ctx, site.Name); err != nil {
		return nil, err
	}
	return os.ReadFile(s.folder.Kubeconfig(site.Name))
}

func (s *sites) reserve(ctx context.Context, site types.NamespacedName, installation types.UID) error {
	s.reserving.Lock()
	defer s.reserving.Unlock()
	if r, err := s.folder.record(site.Name); err != nil || r.Installation == installation {
		return err
	}
	if err := s.Wipe(ctx, site); err != nil {
		return err
	}
	clusters, err := s.folder.clusters()
	if err != nil {
		return err
	}
	booted := 0
	for _, cluster := range clusters {
		if cluster == site.Name {
			return fmt.Errorf("the simulator already runs a cluster named %s", cluster)
		}
		if r, err := s.folder.record(cluster); err == nil && r.Site != "" {
			booted++
		}
	}
	if booted >= maxSites {
		return fmt.Errorf("the simulator boots at most %d sites; delete one", maxSites)
	}
	if err := os.MkdirAll(s.folder.clusterPath(site.Name), 0o700); err != nil {
		return err
	}
	return store(s.folder.recordFile(site.Name), record{Site: site.String(), Installation: installation})
}

// Wipe implements installer.Machines.
func (s *sites) Wipe(ctx context.Context, site types.NamespacedName) error {
	if r, err := s.folder.record(site.Name); err != nil || r.Site != site.String() {
		return err
	}
	return s.folder.erase(ctx, site.Name)
}
