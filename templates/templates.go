// Package templates embeds the default install templates: a folder for each ConfigMap, and a file for each key.
package templates

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed */*.yaml
var files embed.FS

// sharedKeys names the keys that a set has in common with an Assisted Installer set.
var sharedKeys = []struct{ set, key, from string }{
	{"ibi-cluster-templates-v1", "ManagedCluster", "ai-cluster-templates-v1"},
	{"hcp-node-templates-v1", "InfraEnv", "ai-node-templates-v1"},
	{"hcp-node-templates-v1", "NMStateConfig", "ai-node-templates-v1"},
	{"hcp-node-templates-v1", "BareMetalHost", "ai-node-templates-v1"},
}

// Sets returns the data of each default ConfigMap, by its name.
func Sets() (map[string]map[string]string, error) {
	sets := map[string]map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := files.ReadFile(name)
		set := path.Dir(name)
		if sets[set] == nil {
			sets[set] = map[string]string{}
		}
		sets[set][strings.TrimSuffix(entry.Name(), ".yaml")] = string(text)
		return err
	})
	for _, shared := range sharedKeys {
		sets[shared.set][shared.key] = sets[shared.from][shared.key]
	}
	return sets, err
}
