package kustomize

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

// remote matches all that Kustomize would download or hand to git.
var remote = regexp.MustCompile(`(?s)^(git::|https?:|[a-z]+://|[a-z][a-z0-9-]*@.*([/:]|\.git)|github\.com[/:])`)

func checkLocal(references []string) error {
	for _, reference := range references {
		if remote.MatchString(strings.ToLower(reference)) {
			return fmt.Errorf("%q is remote; copy it into the source, or add it as a Git submodule", reference)
		}
	}
	return nil
}

// inspect refuses a kustomization that would reach outside.
func (s *sandbox) inspect(dir string, content []byte) error {
	var k types.Kustomization
	if err := k.Unmarshal(content); err != nil {
		return err
	}
	k.FixKustomization()
	s.setsSchema = s.setsSchema || len(k.OpenAPI) > 0
	if len(k.HelmCharts) > 0 {
		return errors.New("helmCharts would run the helm program; deliver the chart as a chart")
	}
	if err := checkLocal(references(&k)); err != nil {
		return err
	}
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		var err error
		if inline, notInline := parse([]byte(entry)); notInline == nil {
			err = inspectPlugins(inline)
		} else {
			err = s.inspectPluginPath(dir, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

//nolint:staticcheck // Deprecated fields still load files.
func references(k *types.Kustomization) []string {
	all := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		all = append(all, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge {
		all = append(all, string(patch))
	}
	for _, replacement := range k.Replacements {
		all = append(all, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		all = append(all, pairFiles(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		all = append(all, pairFiles(generator.KvPairSources)...)
	}
	return all
}

func pairFiles(sources types.KvPairSources) []string {
	all := append([]string{sources.EnvSource}, sources.EnvSources...)
	for _, file := range sources.FileSources {
		all = append(all, strings.Split(file, "=")...) // KEY=PATH or PATH
	}
	return all
}

func parse(content []byte) (resmap.ResMap, error) {
	return resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory()).NewResMapFromBytes(content)
}

// inspectPluginPath inspects a file or a directory of plugin configurations.
func (s *sandbox) inspectPluginPath(dir, entry string) error {
	if err := checkLocal([]string{entry}); err != nil {
		return err
	}
	name, inside := unmount(path.Join(mount, dir, entry))
	if !inside || path.IsAbs(entry) {
		return fmt.Errorf("%s: %w", entry, errOutside)
	}
	isDir, err := s.isDir(name)
	if err != nil {
		return err
	}
	if isDir {
		return s.inspectPluginDir(name)
	}
	content, err := s.read(name)
	if err != nil {
		return err
	}
	configs, err := parse(content)
	if err == nil {
		err = inspectPlugins(configs)
	}
	if err != nil {
		return s.refuse(name, err)
	}
	return nil
}

// inspectPluginDir allows only a plain list, since a patch could turn a
// configuration that was inspected into one that was not.
func (s *sandbox) inspectPluginDir(dir string) error {
	for _, file := range konfig.RecognizedKustomizationFileNames() {
		name := path.Join(dir, file)
		content, err := s.read(name)
		if err != nil {
			continue // Kustomize reports a directory that has none.
		}
		var k types.Kustomization
		if err := k.Unmarshal(content); err != nil {
			return s.refuse(name, err)
		}
		if !reflect.DeepEqual(k, types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources}) {
			return s.refuse(name, errors.New("a kustomization of generators or transformers may only list resources"))
		}
		for _, entry := range k.Resources {
			if err := s.inspectPluginPath(dir, entry); err != nil {
				return err
			}
		}
	}
	return s.refusal
}

// inspectPlugins allows Kustomize's built-in plugins, on local files.
func inspectPlugins(configs resmap.ResMap) error {
	for _, config := range configs.Resources() {
		if config.GetApiVersion() != konfig.BuiltinPluginApiVersion || config.GetKind() == "HelmChartInflationGenerator" {
			return fmt.Errorf("%s %s is a plugin, and plugins are not run", config.GetKind(), config.GetName())
		}
		text, err := config.AsYAML()
		if err != nil {
			return err
		}
		// These are all the fields through which a built-in plugin loads a file.
		var fields struct {
			types.KvPairSources
			Path, TargetFilePath string
			Paths                []string
			Replacements         []struct{ Path string }
		}
		if err := yaml.Unmarshal(text, &fields); err != nil {
			return err
		}
		all := slices.Concat(pairFiles(fields.KvPairSources), fields.Paths, []string{fields.Path, fields.TargetFilePath})
		for _, replacement := range fields.Replacements {
			all = append(all, replacement.Path)
		}
		if err := checkLocal(all); err != nil {
			return err
		}
	}
	return nil
}

// maxAliased is how many values a document's aliases may stand for.
const maxAliased = 1_000_000

var errAliases = fmt.Errorf("YAML aliases are over the limit of %d values", maxAliased)

// checkAliases refuses YAML whose aliases Kustomize would expand without end.
// Strings are checked too, since a patch is YAML in a string.
func checkAliases(text string) error {
	budget := maxAliased
	if !aliasesFit(text, &budget) {
		return errAliases
	}
	return nil
}

func aliasesFit(text string, budget *int) bool {
	if !strings.ContainsAny(text, `&\!`) {
		return true // No anchor, whether plain, escaped or in !!binary.
	}
	// Kustomize parses each document alone, so a broken one must not hide the rest.
	for document := range strings.SplitSeq(text, "\n---") {
		var root kyaml.Node
		if kyaml.Unmarshal([]byte(document), &root) != nil {
			continue
		}
		if !nodeFits(&root, len(document), 0, budget) {
			return false
		}
	}
	return true
}

// nodeFits walks n, which was reached through the given number of aliases.
func nodeFits(n *kyaml.Node, documentSize, aliases int, budget *int) bool {
	const maxNesting = 200
	if aliases > 0 {
		*budget--
	}
	switch {
	case *budget < 0 || aliases > maxNesting:
		return false
	case n.Alias != nil:
		return nodeFits(n.Alias, documentSize, aliases+1, budget)
	case n.Kind == kyaml.ScalarNode && aliases == 0 && len(n.Value) < documentSize:
		var value string
		return n.Decode(&value) != nil || aliasesFit(value, budget)
	}
	for _, child := range n.Content {
		if !nodeFits(child, documentSize, aliases, budget) {
			return false
		}
	}
	return true
}
