package site

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/axlefleet/axle/pkg/template"
	"github.com/axlefleet/axle/templates"
)

// Templates is one parsed ConfigMap of templates. It is safe for concurrent use.
type Templates struct {
	// shared is set if the hub's administrators wrote it.
	shared bool
	keys   []templateKey
}

type templateKey struct {
	*template.Template
	name, text string
}

// ParseTemplates parses each key of a ConfigMap.
func ParseTemplates(namespace, name string, data map[string]string) (*Templates, error) {
	set := &Templates{shared: slices.Contains(SharedNamespaces, namespace)}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(data)) {
		label, text := namespace+"/"+name+"["+key+"]", strings.TrimPrefix(data[key], "\ufeff")
		parsed, err := template.Parse(label, text)
		errs = append(errs, err)
		set.keys = append(set.keys, templateKey{Template: parsed, name: label, text: text})
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return set, nil
}

// DefaultTemplates returns the built-in set of that name. It stands in for a ConfigMap that is absent, in any namespace.
func DefaultTemplates(name string) (*Templates, bool) {
	set, ok := defaults()[name]
	return set, ok
}

var defaults = sync.OnceValue(func() map[string]*Templates {
	sets, err := templates.Sets()
	parsed := map[string]*Templates{}
	for name, data := range sets {
		var parseErr error
		parsed[name], parseErr = ParseTemplates(SharedNamespaces[0], name, data)
		err = errors.Join(err, parseErr)
	}
	if err != nil {
		panic(fmt.Sprintf("the embedded templates are broken: %v", err))
	}
	return parsed
})
