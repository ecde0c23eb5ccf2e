package render

import (
	"bytes"
	"slices"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// stepFunction prints nothing, and fails when the chart has used up its steps.
const stepFunction = "axleStep"

// countSteps makes every loop and named template of a chart call stepFunction,
// until restore is called. A template cannot be cancelled in any other way.
func countSteps(c *chart.Chart) (restore func()) {
	original := c.Templates
	c.Templates = make([]*common.File, len(original))
	for i, file := range original {
		counted := *file
		counted.Data = withSteps(file.Data)
		c.Templates[i] = &counted
	}
	var below []func()
	for _, dependency := range c.Dependencies() {
		below = append(below, countSteps(dependency))
	}
	return func() {
		for _, restore := range slices.Backward(below) {
			restore()
		}
		c.Templates = original
	}
}

func withSteps(source []byte) []byte {
	tree, trees := parse.New(""), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(string(source), "", "", trees); err != nil {
		return source // Helm reports it
	}
	var places []int
	for name, t := range trees {
		// A definition that is empty must stay so, or it would replace another of its name.
		if name != "" && !parse.IsEmptyTree(t.Root) {
			places = append(places, int(t.Root.Pos))
		}
		places = loopBodies(t.Root, places)
	}
	slices.Sort(places)
	var counted bytes.Buffer
	done := 0
	for _, place := range places {
		counted.Write(source[done:place])
		done = place
		// The space before an action that trims must still be trimmed.
		if rest := source[place:]; len(rest) > 3 && bytes.HasPrefix(rest, []byte("{{-")) && bytes.ContainsAny(rest[3:4], " \t\r\n") {
			counted.WriteString("{{- " + stepFunction + "}}")
		} else {
			counted.WriteString("{{" + stepFunction + "}}")
		}
	}
	counted.Write(source[done:])
	return counted.Bytes()
}

// loopBodies appends the offset at which the body of each loop starts.
func loopBodies(list *parse.ListNode, places []int) []int {
	if list == nil {
		return places
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.RangeNode:
			branch, places = &node.BranchNode, append(places, int(node.List.Pos))
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		default:
			continue
		}
		places = loopBodies(branch.ElseList, loopBodies(branch.List, places))
	}
	return places
}
