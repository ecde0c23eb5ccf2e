package kube

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	establishPoll    = 50 * time.Millisecond
	establishTimeout = time.Minute
)

// Install applies a set of manifests as manager: namespaces and CRDs first, Deployments last, each stage in parallel.
// Mutating admission policies are left out on a server too old to have them.
func Install(ctx context.Context, c client.Client, manager string, objects []*unstructured.Unstructured) error {
	var stages [3][]*unstructured.Unstructured
	for _, obj := range objects {
		switch obj.GetKind() {
		case "Namespace", "CustomResourceDefinition":
			stages[0] = append(stages[0], obj)
		case "Deployment":
			stages[2] = append(stages[2], obj)
		default:
			stages[1] = append(stages[1], obj)
		}
	}
	for _, stage := range stages {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(workers)
		for _, obj := range stage {
			group.Go(func() error { return install(ctx, c, manager, obj.DeepCopy()) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func install(ctx context.Context, c client.Client, manager string, obj *unstructured.Unstructured) error {
	err := Apply(ctx, c, manager, obj)
	switch obj.GetKind() {
	case "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding":
		if meta.IsNoMatchError(err) {
			return nil
		}
	case "CustomResourceDefinition":
		if err == nil {
			return awaitEstablished(ctx, c, obj.GetName())
		}
	}
	return err
}

func awaitEstablished(ctx context.Context, c client.Client, name string) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	err := wait.PollUntilContextTimeout(ctx, establishPoll, establishTimeout, true, func(ctx context.Context) (bool, error) {
		if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
			return false, c.Get(ctx, client.ObjectKey{Name: name}, crd)
		}
		version, err := apihelpers.GetCRDStorageVersion(crd)
		if err != nil {
			return false, err
		}
		_, err = c.RESTMapper().RESTMapping(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}, version)
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for CustomResourceDefinition %s to be served: %w", name, err)
	}
	return nil
}
