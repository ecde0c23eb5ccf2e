// Package manifest reads Kubernetes objects from YAML or JSON text, as kubectl does, and knows the line of each field.
package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Error is a fault at a line of a file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Document is one mapping of a file. It may lack apiVersion or kind.
type Document struct {
	*unstructured.Unstructured
	// File is the name that the text was read under.
	File string
	// Line is where the document's content starts, from 1.
	Line int

	source *chunk
	// within is the way from the top of source to the document, if that is an item of a List.
	within []any
}

// CheckType refuses a named object that has only one of apiVersion and kind. A document with neither is not an object
// and may be skipped; this one is a slip, and to skip it would delete what it deployed.
func (d Document) CheckType() error {
	if d.GetName() != "" && (d.GetAPIVersion() == "") != (d.GetKind() == "") {
		return &Error{File: d.File, Line: d.Line, Message: d.GetName() + " lacks apiVersion or kind"}
	}
	return nil
}

// Decode returns the documents of a file in order, without the empty ones. A List gives way to its items.
// It returns either all of them or none; its error joins one [*Error] for each faulty document.
func Decode(file string, text []byte) ([]Document, error) { return decode(file, text, false) }

// Mappings is Decode for a file that may hold other YAML too: it skips documents that are not mappings.
func Mappings(file string, text []byte) ([]Document, error) { return decode(file, text, true) }

// Objects is Decode for callers that need no positions.
func Objects(file string, text []byte) ([]*unstructured.Unstructured, error) {
	documents, err := Decode(file, text)
	objects := make([]*unstructured.Unstructured, len(documents))
	for i, document := range documents {
		objects[i] = document.Unstructured
	}
	return objects, err
}

// Values returns the documents of a file whatever their type, in the Go types that unstructured objects use.
func Values(file string, text []byte) ([]any, error) {
	var values []any
	err := scan(file, text, func(_ *chunk, value any) error {
		values = append(values, value)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

func decode(file string, text []byte, skipOthers bool) ([]Document, error) {
	var documents []Document
	err := scan(file, text, func(c *chunk, value any) error {
		if fields, isMapping := value.(map[string]any); isMapping {
			document := Document{Unstructured: &unstructured.Unstructured{Object: fields}, File: file, Line: c.contentLine(), source: c}
			documents = append(documents, document.flatten()...)
		} else if !skipOthers {
			return &Error{file, c.contentLine(), "expected an object with fields, such as apiVersion and kind, but found a list or plain text"}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return documents, nil
}

// scan calls visit with each document that is not empty.
func scan(file string, text []byte, visit func(*chunk, any) error) error {
	var errs []error
	for _, c := range split(text) {
		value, err := c.parse(file)
		if err == nil && value != nil {
			err = visit(c, value)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (d Document) flatten() []Document {
	items, hasItems := d.Object["items"].([]any)
	if !hasItems || !strings.HasSuffix(d.GetKind(), "List") || len(items) == 0 && d.GetKind() != "List" {
		return []Document{d}
	}
	var documents []Document
	for i, item := range items {
		fields, _ := item.(map[string]any)
		if fields["kind"] == nil {
			return []Document{d} // a kind of its own, whose name happens to end in List
		}
		inner := d
		inner.Unstructured, inner.within = &unstructured.Unstructured{Object: fields}, append(slices.Clip(d.within), "items", i)
		inner.Line = inner.LineOf()
		documents = append(documents, inner.flatten()...)
	}
	return documents
}
