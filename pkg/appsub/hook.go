package appsub

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
)

// AnsibleJob is the kind of a hook.
var AnsibleJob = schema.GroupVersionKind{Group: "tower.ansible.com", Version: "v1alpha1", Kind: "AnsibleJob"}

// maxHookPrefix leaves room for the run's hash, and for the names that the Ansible operator derives.
const maxHookPrefix = 40

// Run is one occasion for hooks.
type Run struct {
	// Stage is "prehook" or "posthook".
	Stage string
	// Number counts the Subscription's runs, and ID tells what this one is for.
	Number int64
	ID     string
	// Clusters is sorted.
	Clusters []string
}

// Job returns the AnsibleJob of a hook. Its name follows from the run, so a restarted hub finds it and runs nothing twice.
func Job(sub *appsv1.Subscription, hook Object, run Run) (*unstructured.Unstructured, error) {
	spec, _, err := unstructured.NestedMap(hook.Object, "spec")
	if err != nil {
		return nil, fmt.Errorf("%s: spec must be a map", hook)
	}
	job := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}}}
	if spec != nil {
		job.Object["spec"] = spec
	}
	if ref := sub.Spec.HookSecretRef; ref != nil && ref.Name != "" {
		job.Object["spec"].(map[string]any)["tower_auth_secret"] = ref.Name
	} else if !IsAdmin(sub) {
		// Admission checks the writer's right to the Secret, and to create jobs, through this field.
		return nil, fmt.Errorf("%s: hooks need spec.hooksecretref, unless the Subscription is a subscription-admin's", hook)
	}
	if spec["extra_vars"] == nil {
		unstructured.RemoveNestedField(job.Object, "spec", "extra_vars")
	}
	if err := unstructured.SetNestedStringSlice(job.Object, run.Clusters, "spec", "extra_vars", "target_clusters"); err != nil {
		return nil, fmt.Errorf("%s: spec.extra_vars must be a map", hook)
	}
	identity := sha256.Sum256(fmt.Append(nil, sub.Identity(), run.Stage, run.ID, hook.GetName()))
	prefix := strings.TrimRight(hook.GetName()[:min(len(hook.GetName()), maxHookPrefix)], ".-")
	job.SetGroupVersionKind(AnsibleJob)
	job.SetNamespace(sub.Namespace)
	job.SetName(fmt.Sprintf("%s-%d-%x", prefix, run.Number, identity[:4]))
	job.SetLabels(hook.GetLabels())
	job.SetAnnotations(hook.GetAnnotations())
	return job, nil
}

// JobOutcome tells whether an AnsibleJob has succeeded. The error says that it failed.
func JobOutcome(job *unstructured.Unstructured) (bool, error) {
	result, _, _ := unstructured.NestedString(job.Object, "status", "ansibleJobResult", "status")
	switch strings.ToLower(result) {
	case "successful":
		return true, nil
	case "failed", "error", "canceled":
		return false, fmt.Errorf("AnsibleJob %s/%s ended as %s; delete it to run it again", job.GetNamespace(), job.GetName(), result)
	}
	return false, nil
}
