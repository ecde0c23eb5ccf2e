// Package backup saves what a hub knows in one archive, and restores that onto an empty hub.
package backup

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/axlefleet/axle/pkg/version"
)

// Format is the version of the archive: gzip over lines of JSON, a Header and then objects in the order to restore them.
// gzip's own length and checksum tell a whole archive from a damaged one.
const Format = 1

const (
	headerKind = "AxleBackup"
	// An archive is streamed, so memory holds a few objects, and the UID of each.
	maxObjectBytes = 8 << 20
	maxObjects     = 2_000_000
)

var (
	errNoBackup       = errors.New("it is not a backup made by axle backup")
	errObjectTooLarge = fmt.Errorf("it is over the limit of %d MiB for one object", maxObjectBytes>>20)
	errTooManyObjects = fmt.Errorf("it is past the limit of %d objects in a backup", maxObjects)
)

type object = unstructured.Unstructured

// Header says where and when a backup was taken.
type Header struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
	// ID lets a restore know its own unfinished work.
	ID string `json:"id"`
	// Axle is the version of the command that took it.
	Axle  string    `json:"axle"`
	Taken time.Time `json:"taken"`
	Hub   Endpoint  `json:"hub"`
}

func (h Header) check() error {
	switch own := version.Axle(); {
	case h.Kind != headerKind || h.Format < 1:
		return errNoBackup
	case h.Format > Format:
		return fmt.Errorf("it has format %d, and this axle reads format %d; use a newer axle", h.Format, Format)
	case semver.IsValid(own) && semver.Compare(semver.MajorMinor(h.Axle), semver.MajorMinor(own)) > 0:
		return fmt.Errorf("axle %s took it, and an older hub would drop the fields that it does not know; use that release or a later one", h.Axle)
	}
	return nil
}

// writer holds an archive to the limits of reading, so that a backup that succeeds can be restored.
type writer struct {
	*gzip.Writer
	objects int
}

func (w *writer) line(value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(text) >= maxObjectBytes {
		return errObjectTooLarge
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

func (w *writer) add(obj *object) error {
	err := errTooManyObjects
	if w.objects++; w.objects <= maxObjects {
		err = w.line(obj.Object)
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", describe(obj), err)
	}
	return nil
}

// Archive is a backup that has been read to its end, and found whole.
type Archive struct {
	Header
	// Counts has the number of objects of each kind.
	Counts map[schema.GroupVersionKind]int

	file io.ReaderAt
	// unsettled holds the owner labels of the sites that are to stay paused.
	unsettled sets.Set[string]
	// purging holds the names of the Tenants whose rollouts are to.
	purging sets.Set[string]
}

// Open checks an archive. The file must stay open while the archive is used.
func Open(file io.ReaderAt) (*Archive, error) {
	a := &Archive{Counts: map[schema.GroupVersionKind]int{}, file: file, unsettled: sets.New[string](), purging: sets.New[string]()}
	seen := sets.New[types.UID]()
	err := a.each(func(obj *object) error {
		switch {
		case obj.GetAPIVersion() == "" || obj.GetKind() == "" || obj.GetName() == "" || obj.GetUID() == "":
			return fmt.Errorf("object %d lacks its apiVersion, kind, name or uid", len(seen)+1)
		case seen.Has(obj.GetUID()):
			return fmt.Errorf("it holds %s twice", describe(obj))
		case len(seen) == maxObjects:
			return errTooManyObjects
		}
		seen.Insert(obj.GetUID())
		a.Counts[obj.GroupVersionKind()]++
		a.noteTenant(obj)
		return a.noteSite(obj)
	})
	return a, err
}

// each reads the archive from its start.
func (a *Archive) each(visit func(*object) error) error {
	text, err := gzip.NewReader(io.NewSectionReader(a.file, 0, math.MaxInt64))
	if err != nil {
		return fmt.Errorf("%w: %w", errNoBackup, err)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxObjectBytes)
	var header Header
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &header) != nil {
		return errNoBackup
	}
	if err := header.check(); err != nil {
		return err
	}
	a.Header = header
	number := 1
	for ; lines.Scan(); number++ {
		obj := &object{}
		if json.Unmarshal(lines.Bytes(), &obj.Object) != nil {
			// The decoder's own words could quote a Secret.
			return fmt.Errorf("it is cut short or damaged at object %d", number)
		}
		if err := visit(obj); err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("object %d: %w", number, errObjectTooLarge)
	case err != nil:
		return fmt.Errorf("it is cut short or damaged: %w", err)
	}
	return nil
}
