package tenancy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/schedule"
)

// specs holds every schema, with enough filled in for each field to have something to act on.
type specs struct {
	Tenant  tenantv1beta3.TenantSpec            `json:"tenant"`
	Quota   tenantv1beta1.QuotaSpec             `json:"quota"`
	Config  tenantv1beta1.IntegrationConfigSpec `json:"config"`
	Managed axlev1.ManagedNamespaceSpec         `json:"managed"`
}

const baseSpecs = `
tenant:
  accessControl: {owners: {users: [olga]}, editors: {users: [ed]}, viewers: {users: [vera]}}
  namespaces: {withTenantPrefix: [dev], sandboxes: {enabled: true}, metadata: {specific: [{namespaces: [t-dev], labels: {a: b}}]}}
  hibernation: {sleepSchedule: "0 20 * * *", wakeSchedule: "0 8 * * *"}
managed:
  propagationPolicy:
    placementProfile:
      defaultClusterResourcePlacement:
        policy:
          tolerations: [{key: gpu, value: a}]
          affinity:
            clusterAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                clusterSelectorTerms: [{propertySelector: {matchExpressions: [{name: zones, operator: Eq, values: ["1"]}]}}]`

// elsewhere lists the fields that act outside this package, or that have one meaning, by the start of their paths.
var elsewhere = []string{
	// The hub's controllers read these, and their tests cover them.
	"tenant.quota", "tenant.placementRef", "managed.propagationPolicy.placementProfile.defaultClusterResourcePlacement.rolloutStrategy",
	// A printer column.
	"tenant.desc",
	// The schema allows these only one value.
	"managed.propagationPolicy.type", "managed.propagationPolicy.placementProfile.defaultClusterResourcePlacement.policy.tolerations.effect",
	// The integrations have a walk of their own.
	"config.integrations", "config.components", "config.argocd", "config.vault", "config.provision", "config.rhsso", "config.nexus",
}

// values are what a field is changed to, by its name, where any text would not do.
var values = map[string]string{
	"adoptionPolicy": "Always", "deletePolicy": "Delete", "placementType": "PickFixed", "ingress": "DenyAll", "egress": "DenyAll",
	"sleepSchedule": "0 21 * * *", "wakeSchedule": "0 7 * * *",
}

func TestEveryFieldHasAnEffect(t *testing.T) {
	fresh := func() *specs {
		s := &specs{}
		if err := yaml.UnmarshalStrict([]byte(baseSpecs), s); err != nil {
			t.Fatal(err)
		}
		return s
	}
	paths := leaves(reflect.TypeFor[specs](), "")
	for _, path := range paths {
		if slices.ContainsFunc(elsewhere, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			continue
		}
		// Both get the objects on the way to the field, so that only the field itself can make the difference.
		before, after := fresh(), fresh()
		reach(reflect.ValueOf(before), path)
		change(reach(reflect.ValueOf(after), path), values[path[strings.LastIndex(path, ".")+1:]])
		if outcome(t, before) == outcome(t, after) {
			t.Errorf("%s has no effect", path)
		}
	}
	if len(paths) < 100 {
		t.Errorf("the walk found only %d fields", len(paths))
	}
}

func inner(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t
}

func jsonName(field reflect.StructField) string { return strings.Split(field.Tag.Get("json"), ",")[0] }

// leaves lists a type's fields. Kubernetes' own types are passed on whole, and count as one.
func leaves(t reflect.Type, prefix string) (paths []string) {
	if t = inner(t); t.Kind() != reflect.Struct || !strings.Contains(t.PkgPath(), "axlefleet") {
		return []string{strings.TrimSuffix(prefix, ".")}
	}
	for _, field := range reflect.VisibleFields(t) {
		if !field.Anonymous {
			paths = append(paths, leaves(field.Type, prefix+jsonName(field)+".")...)
		}
	}
	return paths
}

// enter goes through pointers and into the first item of lists, making what is missing.
func enter(v reflect.Value) reflect.Value {
	switch {
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return enter(v.Elem())
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		return enter(v.Index(0))
	}
	return v
}

func reach(v reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		v = enter(v)
		fields := reflect.VisibleFields(v.Type())
		v = v.FieldByIndex(fields[slices.IndexFunc(fields, func(f reflect.StructField) bool { return jsonName(f) == name })].Index)
	}
	return v
}

func change(v reflect.Value, text string) {
	switch v = enter(v); target := v.Addr().Interface().(type) {
	case *bool:
		*target = !*target
	case *map[string]string:
		*target = map[string]string{"other": "7"}
	case *corev1.ResourceList:
		*target = pods(7)
	case *corev1.ResourceQuotaSpec:
		target.Hard = pods(7)
	case *corev1.LimitRangeSpec:
		target.Limits = []corev1.LimitRangeItem{{Type: corev1.LimitTypePod}}
	case *metav1.LabelSelector:
		target.MatchLabels = map[string]string{"other": "7"}
	default:
		v.SetString(cmp.Or(text, "7"))
	}
}

// outcome is all that this package would have a cluster do.
func outcome(t *testing.T, s *specs) string {
	Fold(&s.Config)
	tenant := NewTenant("t", &axlev1.TenantSettings{Spec: s.Tenant, Quota: &s.Quota, Shared: s.Config.TenancySettings})
	sleep, _ := ParseSleep(s.Tenant.Hibernation)
	_, bedtime := sleep.At(time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC))
	_, morning := sleep.At(bedtime)
	all := []any{
		bedtime, morning, tenant.Pool(), tenant.Groups(), tenant.SandboxGroups(), GuardFor([]*tenantv1beta1.AccessControl{&s.Config.AccessControl}),
		ShareFleet(&s.Quota, nil, []Member{{Name: "one", Reachable: true}}),
	}
	for _, b := range []Blueprint{tenant, &managed{name: "m", NamespaceSettings: &s.Managed.NamespaceSettings}} {
		for _, wish := range b.Declared(nil) {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: wish.Name}}
			adopts := b.Adopts(namespace, func(client.Object) (bool, error) { return false, nil })
			Dress(namespace, "set", b, wish)
			all = append(all, namespace, adopts, b.Purges(), b.Furnishings(wish.Name), tenant.Bindings(namespace, nil))
		}
	}
	cluster := &clusterv1.ManagedCluster{}
	cluster.Name, cluster.Spec.Taints = "one", []clusterv1.Taint{{Key: "gpu", Value: "a", Effect: clusterv1.TaintEffectNoSelect}}
	cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: "zones", Value: "1"}}
	cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionJoined, Status: metav1.ConditionTrue}}
	picker, faults := NewPicker(s.Managed.PropagationPolicy)
	text, err := json.Marshal(append(all, fmt.Sprint(faults), picker.Pick([]*schedule.Cluster{Candidate(cluster, nil)}, nil, nil)))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
