package site

// Memo lets renderings of one site, with the same ExtraKinds, share the work of the templates that they have in
// common. They then share objects too, so none may be changed.
type Memo map[runKey]run

// runKey is all that the result of a template depends on, given the site.
type runKey struct {
	text, releaseImage string
	shared             bool
	// node is -1 for the cluster.
	node int
}

// run is the result of one template.
type run struct {
	objects []Object
	steps   int
}
