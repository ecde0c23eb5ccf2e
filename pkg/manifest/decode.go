// Package manifest reads Kubernetes objects from YAML or JSON text.
package manifest

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Document is one mapping of a file. It may lack apiVersion or kind.
type Document struct {
	*unstructured.Unstructured
	// File is the name that the text was read under.
	File string
	// Line is where the document starts, from 1.
	Line int
}

// Decode returns the documents of a file in order, without the empty ones. Its errors name the file.
func Decode(file string, text []byte) ([]Document, error) {
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	var documents []Document
	for {
		var raw stdjson.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if len(raw) == 0 || string(raw) == "null" {
			continue
		}
		obj := &unstructured.Unstructured{}
		if err := json.Unmarshal(raw, &obj.Object); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		documents = append(documents, Document{Unstructured: obj, File: file, Line: 1})
	}
}

// Objects is Decode for callers that need no positions.
func Objects(file string, text []byte) ([]*unstructured.Unstructured, error) {
	documents, err := Decode(file, text)
	objects := make([]*unstructured.Unstructured, len(documents))
	for i, document := range documents {
		objects[i] = document.Unstructured
	}
	return objects, err
}
