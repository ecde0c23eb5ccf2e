package bundle

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/payload"
)

// compressFrom is the size of a bundle from which all its files are compressed.
const compressFrom = 512 << 10

// Files maps the paths of a bundle to their contents.
type Files map[string][]byte

// Decode reads the files of a Bundle.
func Decode(resources []fleetv1.BundleResource) (Files, error) {
	files, room := Files{}, int64(payload.MaxSize)
	for i, resource := range resources {
		name := path.Clean(resource.Name)
		if resource.Name == "" {
			name = fmt.Sprintf("file%03d.yaml", i)
		}
		if name == "." || !fs.ValidPath(name) {
			return nil, fmt.Errorf("spec.resources[%d].name: %q is not a path inside the bundle", i, resource.Name)
		}
		if _, taken := files[name]; taken {
			return nil, fmt.Errorf("spec.resources[%d].name: %q is listed twice", i, resource.Name)
		}
		content, err := decodeResource(resource, room+1)
		if err != nil {
			return nil, fmt.Errorf("spec.resources[%d] (%s): %w", i, name, err)
		}
		if room -= int64(len(content)); room < 0 {
			return nil, fmt.Errorf("spec.resources: the files exceed the payload size limit of %d MiB", payload.MaxSize>>20)
		}
		files[name] = content
	}
	return files, nil
}

func decodeResource(resource fleetv1.BundleResource, limit int64) ([]byte, error) {
	decoded := base64.NewDecoder(base64.StdEncoding, strings.NewReader(resource.Content))
	switch resource.Encoding {
	case "":
		return []byte(resource.Content), nil
	case "base64":
		return io.ReadAll(decoded)
	case "base64+gz":
		inflated, err := gzip.NewReader(decoded)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(io.LimitReader(inflated, limit))
	}
	return nil, fmt.Errorf("encoding %q is neither base64 nor base64+gz", resource.Encoding)
}

// Resources lists the files as a Bundle holds them.
func (f Files) Resources() []fleetv1.BundleResource {
	size := f.size()
	var resources []fleetv1.BundleResource
	for _, name := range f.names() {
		resource := fleetv1.BundleResource{Name: name, Content: string(f[name])}
		if size >= compressFrom || !utf8.Valid(f[name]) || bytes.IndexByte(f[name], 0) >= 0 {
			resource.Content, resource.Encoding = base64.StdEncoding.EncodeToString(Compress(f[name])), "base64+gz"
		}
		resources = append(resources, resource)
	}
	return resources
}

// Listing is the JSON that a Content holds, and is named after.
func Listing(resources []fleetv1.BundleResource) []byte {
	return toJSON(map[string]any{"resources": resources})
}

// ContentName names the Content whose listing has that digest.
func ContentName(digest string) string { return ("s-" + digest)[:maxLabelValue] }

// compressors are reused, since each holds most of a megabyte and a bundle may have thousands of files.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Compress gzips data.
func Compress(data []byte) []byte {
	var buffer bytes.Buffer
	writer := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	writer.Reset(&buffer)
	// Writing to memory cannot fail.
	_, _ = writer.Write(data)
	_ = writer.Close()
	return buffer.Bytes()
}

func (f Files) size() (bytes int) {
	for _, content := range f {
		bytes += len(content)
	}
	return bytes
}

func (f Files) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f Files) has(elements ...string) bool {
	_, found := f[path.Join(elements...)]
	return found
}

// under returns the files below dir, with their paths unchanged.
func (f Files) under(dir string) Files {
	below := Files{}
	for name, content := range f {
		if within(dir, name) {
			below[name] = content
		}
	}
	return below
}

// within tells whether name is dir or lies below it.
func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// toJSON is for API types and trees that were read from YAML, which always encode.
func toJSON(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
