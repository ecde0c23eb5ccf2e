package sourcetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// Charts is a Helm chart repository at URL.
type Charts struct {
	*Server
	t testing.TB

	content sync.Mutex
	files   map[string][]byte
	entries map[string][]map[string]any
}

// NewCharts starts an empty chart repository.
func NewCharts(t testing.TB, options ...Option) *Charts {
	t.Helper()
	c := &Charts{t: t, files: map[string][]byte{}, entries: map[string][]map[string]any{}}
	c.writeIndex()
	c.Server = NewServer(t, http.HandlerFunc(c.serve), options...)
	return c
}

func (c *Charts) serve(w http.ResponseWriter, r *http.Request) {
	c.content.Lock()
	content, ok := c.files[r.URL.Path]
	c.content.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

// Add packages and publishes a chart, whose files must include Chart.yaml. It
// returns the archive's URL.
func (c *Charts) Add(files map[string]string) string {
	c.t.Helper()
	entry, archive := packageChart(c.t, files)
	name, file := fmt.Sprint(entry["name"]), fmt.Sprintf("%s-%s.tgz", entry["name"], entry["version"])
	entry["urls"], entry["digest"] = []string{file}, fmt.Sprintf("%x", sha256.Sum256(archive))

	c.content.Lock()
	defer c.content.Unlock()
	c.files["/"+file] = archive
	c.entries[name] = append(slices.DeleteFunc(c.entries[name], func(old map[string]any) bool { return old["version"] == entry["version"] }), entry)
	c.writeIndex()
	return c.URL + "/" + file
}

func (c *Charts) writeIndex() {
	index, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": c.entries})
	check(c.t, err)
	c.files["/index.yaml"] = index
}

func packageChart(t testing.TB, files map[string]string) (metadata map[string]any, archive []byte) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(files["Chart.yaml"]), &metadata))
	nested := map[string]string{}
	for name, content := range files {
		nested[path.Join(fmt.Sprint(metadata["name"]), name)] = content
	}
	return metadata, Archive(t, nested)
}

// Archive returns files as a gzipped tar.
func Archive(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := writer.Write([]byte(files[name]))
		check(t, err)
	}
	check(t, writer.Close())
	check(t, zipper.Close())
	return archive.Bytes()
}
