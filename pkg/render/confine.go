package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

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
