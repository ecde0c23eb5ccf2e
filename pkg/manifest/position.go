package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	nodes "go.yaml.in/yaml/v3"
)

// LineOf returns the line of the field reached by a path of keys and indexes: LineOf("spec", "nodes", 0).
// If the field is absent, it is the line of the nearest parent that is present.
func (d Document) LineOf(path ...any) int { return d.LineOfField(join(path)) }

// LineOfField is LineOf for a path as Kubernetes prints it: "spec.nodes[0].nodeLabels[a.b/c]".
func (d Document) LineOfField(path string) int {
	root := d.node()
	if root == nil {
		return d.Line
	}
	_, line, _ := find(root, root.Line, path)
	return d.source.line + line - 1
}

// Text returns a field's value as a string. For a number or a boolean that is how it was written, so that 4.10
// and "no" stay what their writer meant.
func (d Document) Text(path string, value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	if root := d.node(); root != nil {
		if node, _, found := find(root, 0, path); found && node.Kind == nodes.ScalarNode {
			return node.Value
		}
	}
	return fmt.Sprint(value)
}

// RepeatedKey is a key that a mapping has more than once. Only the last value counts.
type RepeatedKey struct {
	Field           string
	Line, FirstLine int
}

// RepeatedKeys returns the keys that a YAML document sets again.
func (d Document) RepeatedKeys() []RepeatedKey {
	if d.source == nil || !d.source.repeatsKeys || d.node() == nil {
		return nil
	}
	var repeated []RepeatedKey
	var walk func(node *nodes.Node, path string)
	walk = func(node *nodes.Node, path string) {
		seen := map[string]int{}
		for i, child := range node.Content {
			if node.Kind == nodes.SequenceNode {
				walk(child, fmt.Sprintf("%s[%d]", path, i))
			} else if i%2 == 0 {
				field, line := strings.TrimPrefix(path+"."+child.Value, "."), d.source.line+child.Line-1
				if first, again := seen[field]; again && child.Value != "<<" {
					repeated = append(repeated, RepeatedKey{field, line, first})
				}
				seen[field] = line
				walk(node.Content[i+1], field)
			}
		}
	}
	walk(d.node(), "")
	return repeated
}

func join(path []any) string {
	var text strings.Builder
	for _, step := range path {
		fmt.Fprintf(&text, "[%v]", step)
	}
	return text.String()
}

// node returns the document's syntax tree, or nil.
func (d Document) node() *nodes.Node {
	c := d.source
	if c == nil {
		return nil
	}
	c.build.Do(func() {
		var tree nodes.Node
		if nodes.Unmarshal(c.text, &tree) == nil && len(tree.Content) > 0 {
			c.root = tree.Content[0]
		}
	})
	if c.root == nil {
		return nil
	}
	node, _, _ := find(c.root, 0, join(d.within))
	return node
}

// find follows as much of path as exists. Keys may hold dots, so it tries the keys on the path instead of parsing it.
func find(node *nodes.Node, line int, path string) (_ *nodes.Node, _ int, whole bool) {
	for path != "" {
		if node.Alias != nil {
			node = node.Alias
		}
		path = strings.TrimPrefix(path, ".")
		var next *nodes.Node
		rest := path
		for i, child := range slices.Backward(node.Content) {
			name, value := strconv.Itoa(i), child
			if node.Kind == nodes.MappingNode {
				if i%2 == 1 {
					continue
				}
				name, value = child.Value, node.Content[i+1]
			}
			if after, starts := cutStep(path, name); starts && len(after) < len(rest) {
				next, line, rest = value, child.Line, after
			}
		}
		if next == nil {
			break
		}
		node, path = next, rest
	}
	return node, line, path == ""
}

func cutStep(path, name string) (rest string, found bool) {
	if rest, found = strings.CutPrefix(path, "["+name+"]"); !found {
		rest, found = strings.CutPrefix(path, name)
	}
	return rest, found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
