package offline

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/lint"
)

// Read returns the objects in some paths, as an API server would take them, and the Fleet folders among the paths.
// If a file has an error, it prints all of them and returns command.ErrReported.
func Read(ctx context.Context, env *command.Env, paths []string, namespace string) (objects []*unstructured.Unstructured, fleetFolders []string, err error) {
	in := read(env, paths, false)
	findings, err := lint.ValidateIn(ctx, in.documents, namespace)
	if err != nil {
		return nil, nil, err
	}
	if err := note(env, append(in.findings, findings...)); err != nil {
		return nil, nil, err
	}
	if len(in.documents)+len(in.fleetFolders) == 0 {
		return nil, nil, in.lacks("object or Fleet folder")
	}
	for i := range in.documents {
		objects = append(objects, &unstructured.Unstructured{Object: in.documents[i].Object})
	}
	return objects, in.fleetFolders, nil
}
