package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	// maxItems bounds, in one render, the turns of loops, the calls of templates and the numbers that until, untilStep and seq make.
	maxItems = 2_000_000
	// maxRepeated bounds the bytes that repeat makes, likewise.
	maxRepeated = 16 << 20
)

// boundedFunctions replaces the template functions whose cost a small chart can make huge.
func boundedFunctions() template.FuncMap {
	original := sprig.TxtFuncMap()
	items, repeated := float64(maxItems), float64(maxRepeated)
	spend := func(from, to int) error {
		if items -= max(float64(to)-float64(from), float64(from)-float64(to)); items < 0 {
			return fmt.Errorf("the chart is over the limit of %d steps", maxItems)
		}
		return nil
	}
	untilStep := func(from, to, step int) ([]int, error) {
		if step != 0 {
			if err := spend(from/step, to/step); err != nil {
				return nil, err
			}
		}
		return original["untilStep"].(func(int, int, int) []int)(from, to, step), nil
	}
	return template.FuncMap{
		stepFunction: func() (string, error) { return "", spend(0, 1) },
		"untilStep":  untilStep,
		"until": func(n int) ([]int, error) {
			if n < 0 {
				return untilStep(0, n, -1)
			}
			return untilStep(0, n, 1)
		},
		"seq": func(bounds ...int) (string, error) {
			for _, bound := range bounds {
				if err := spend(0, bound); err != nil {
					return "", err
				}
			}
			return original["seq"].(func(...int) string)(bounds...), nil
		},
		"repeat": func(n int, text string) (string, error) {
			if repeated -= float64(max(n, 0)) * float64(len(text)); repeated < 0 {
				return "", fmt.Errorf("the chart is over the limit of %d MiB of repeated text", maxRepeated>>20)
			}
			return strings.Repeat(text, max(n, 0)), nil
		},
	}
}

// knownDraft matches the meta-schemas that the validator has built in.
var knownDraft = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/20(19-09|20-12)/)?schema#?$`)

// confineSchemas drops from the charts' schemas every reference to another
// document, which Helm would fetch from the network or read from a file.
func confineSchemas(c *chart.Chart) error {
	if len(c.Schema) > 0 {
		var schema any
		decoder := json.NewDecoder(bytes.NewReader(c.Schema))
		decoder.UseNumber()
		err := decoder.Decode(&schema)
		if err == nil {
			dropReferences(schema)
			c.Schema, err = json.Marshal(schema)
		}
		if err != nil {
			return fmt.Errorf("%s/values.schema.json: %w", c.ChartFullPath(), err)
		}
	}
	for _, dependency := range c.Dependencies() {
		if err := confineSchemas(dependency); err != nil {
			return err
		}
	}
	return nil
}

func dropReferences(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			dropReferences(item)
		}
	case map[string]any:
		for key, field := range schema {
			target, isText := field.(string)
			reference := key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef"
			if isText && (reference && !strings.HasPrefix(target, "#") || key == "$schema" && !knownDraft.MatchString(target)) {
				delete(schema, key)
			}
			dropReferences(field)
		}
	}
}
