package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/ignore"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/manifest"
)

const notesFile = "NOTES.txt"

// parsedFiles are those that Helm parses as YAML while it loads a chart.
var parsedFiles = []string{"Chart.yaml", "Chart.lock", "values.yaml", "requirements.yaml", "requirements.lock"}

func (s *Source) loadChart() (err error) {
	if err := chartutil.ValidateReleaseName(s.spec.Helm.Name); err != nil {
		return fmt.Errorf("helm.name: %w", err)
	}
	if packed, ok := s.files[path.Clean(s.spec.Chart)]; ok {
		s.Chart, err = loader.LoadArchive(bytes.NewReader(packed))
	} else {
		s.Chart, err = s.loadDirectory(path.Clean(s.spec.Chart))
	}
	if err != nil {
		return err
	}
	if s.Chart.Metadata.Type == "library" {
		return errors.New("a library chart cannot be installed")
	}
	for _, needed := range s.Chart.Metadata.Dependencies {
		if !slices.ContainsFunc(s.Chart.Dependencies(), func(c *chart.Chart) bool { return c.Name() == needed.Name }) {
			return fmt.Errorf("its dependency %s is not in its charts directory", needed.Name)
		}
	}
	if err := chartutil.ProcessDependencies(s.Chart, s.Values); err != nil {
		return err
	}
	crds := map[string][]byte{}
	for _, crd := range s.Chart.CRDObjects() {
		crds[crd.Filename] = crd.File.Data
	}
	s.CRDs, err = decode(crds, true, func(string) bool { return true })
	return err
}

func (s *Source) loadDirectory(dir string) (*chart.Chart, error) {
	rules, err := ignore.Parse(bytes.NewReader(s.files[path.Join(dir, ignore.HelmIgnore)]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	var files []*archive.BufferedFile
	for _, full := range slices.Sorted(maps.Keys(s.files)) {
		if name, ok := strings.CutPrefix(full, dir+"/"); (ok || dir == ".") && !ignored(rules, name) {
			if dir == "." {
				name = full
			}
			if slices.Contains(parsedFiles, path.Base(name)) {
				if err := manifest.CheckSize(s.files[full]); err != nil {
					return nil, fmt.Errorf("%s: %w", name, err)
				}
			}
			files = append(files, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(s.files[full], []byte("\ufeff"))})
		}
	}
	return loader.LoadFiles(files)
}

func ignored(rules *ignore.Rules, name string) bool {
	for isDir := false; name != "."; name, isDir = path.Dir(name), true {
		if rules.Ignore(name, entry{dir: isDir}) {
			return true
		}
	}
	return false
}

// entry answers the one question that ignore rules ask of a file.
type entry struct {
	fs.FileInfo
	dir bool
}

func (e entry) IsDir() bool { return e.dir }

func (s *Source) renderChart(cluster Cluster) (objects []*unstructured.Unstructured, notes string, err error) {
	capabilities := cmp.Or(cluster.Capabilities, common.DefaultCapabilities)
	if needed := s.Chart.Metadata.KubeVersion; needed != "" && !chartutil.IsCompatibleRange(needed, capabilities.KubeVersion.String()) {
		return nil, "", fmt.Errorf("the chart needs Kubernetes %s, and the cluster has %s", needed, capabilities.KubeVersion.Version)
	}
	if err := confineSchemas(s.Chart); err != nil && !s.spec.Helm.SkipSchemaValidation {
		return nil, "", err
	}
	values, err := commonutil.ToRenderValuesWithSchemaValidation(s.Chart, s.Values, common.ReleaseOptions{
		Name: s.spec.Helm.Name, Namespace: cmp.Or(s.spec.Policy.Namespace, metav1.NamespaceDefault),
		Revision: max(cluster.Revision, 1), IsInstall: !cluster.Upgrade, IsUpgrade: cluster.Upgrade,
	}, capabilities, s.spec.Helm.SkipSchemaValidation)
	if err != nil {
		return nil, "", err
	}
	spent := newBudget()
	functions := spent.functions()
	if cluster.Lookup != nil {
		functions["lookup"] = cluster.Lookup
	}
	defer instrumentChart(s.Chart)()
	// The engine has no client and no DNS of its own, so nothing in it waits on a context.
	files, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), s.Chart, values)
	if err != nil {
		return nil, "", cmp.Or(spent.Stopped, err)
	}
	objects, err = decode(files, true, func(name string) bool { return !strings.HasSuffix(name, notesFile) })
	return objects, files[path.Join(s.Chart.Name(), "templates", notesFile)], err
}
