package backup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
)

const (
	idKey       = "backup"
	replicasKey = "replicas"

	stopPoll    = 200 * time.Millisecond
	stopTimeout = 5 * time.Minute
)

var (
	// markerKey names the ConfigMap that exists from the first write of a restore to its last.
	markerKey     = client.ObjectKey{Namespace: deploy.HubNamespace, Name: "axle-restore"}
	deploymentKey = client.ObjectKey{Namespace: deploy.HubNamespace, Name: deploy.HubName}

	errUnfinished = fmt.Errorf("the hub is being restored, and may have only part of its data (see ConfigMap %s); if axle restore was interrupted, run it again", markerKey)
)

// Endpoint is what agents know a hub by.
type Endpoint struct {
	// URL is empty for a hub that has no Deployment.
	URL string `json:"url"`
	// Authority is a digest of the cluster's CA bundle.
	Authority string `json:"authority"`
}

func endpointOf(ctx context.Context, hub client.Reader) (endpoint Endpoint, err error) {
	root, deployment := &corev1.ConfigMap{}, &appsv1.Deployment{}
	if err := hub.Get(ctx, client.ObjectKey{Namespace: deploy.HubNamespace, Name: "kube-root-ca.crt"}, root); client.IgnoreNotFound(err) != nil {
		return endpoint, err
	}
	endpoint.Authority = fmt.Sprintf("%x", sha256.Sum256([]byte(root.Data[corev1.ServiceAccountRootCAKey])))
	if err := hub.Get(ctx, deploymentKey, deployment); err != nil {
		return endpoint, client.IgnoreNotFound(err)
	}
	for _, arg := range deployment.Spec.Template.Spec.Containers[0].Args {
		if url, ok := strings.CutPrefix(arg, "--hub-url="); ok {
			endpoint.URL = url
		}
	}
	return endpoint, nil
}

func refuseUnfinished(ctx context.Context, hub client.Reader) error {
	if err := hub.Get(ctx, markerKey, &corev1.ConfigMap{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	return errUnfinished
}

// Guard keeps a hub's controllers from seeing part of its data: it fails during a restore, and stops the manager when
// one begins. That covers a hub that runs outside its Deployment, or that someone scales up again.
func Guard(ctx context.Context, mgr ctrl.Manager) error {
	if err := refuseUnfinished(ctx, mgr.GetAPIReader()); err != nil {
		return err
	}
	core, err := coreclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	return mgr.Add(guard{cache.NewListWatchFromClient(core.RESTClient(), "configmaps", markerKey.Namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, markerKey.Name))})
}

type guard struct{ marker cache.ListerWatcher }

// NeedLeaderElection is false, since a standby's cache would see the restore too.
func (guard) NeedLeaderElection() bool { return false }

func (g guard) Start(ctx context.Context) error {
	_, err := watchtools.UntilWithSync(ctx, g.marker, &corev1.ConfigMap{}, nil, func(watch.Event) (bool, error) { return false, errUnfinished })
	if wait.Interrupted(ctx.Err()) {
		return nil
	}
	return err
}

// stopHub records the restore, unless it is being resumed, and waits until no pod of the hub runs.
func (r *restore) stopHub(ctx context.Context) error {
	deployment := &appsv1.Deployment{}
	if err := r.hub.Get(ctx, deploymentKey, deployment); client.IgnoreNotFound(err) != nil {
		return err
	}
	if !r.Resumed {
		r.marker.Data = map[string]string{idKey: r.archive.ID, replicasKey: strconv.Itoa(int(ptr.Deref(deployment.Spec.Replicas, 1)))}
		if err := r.hub.Create(ctx, r.marker); err != nil {
			return err
		}
	}
	if err := r.scale(ctx, "0"); err != nil {
		return client.IgnoreNotFound(err)
	}
	return wait.PollUntilContextTimeout(ctx, stopPoll, stopTimeout, true, func(ctx context.Context) (bool, error) {
		pods := &corev1.PodList{}
		err := r.hub.List(ctx, pods, client.InNamespace(deploy.HubNamespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
		return !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }), err
	})
}

// startHub scales first: were the marker to go first, an interruption would leave a stopped hub and no restore to resume.
func (r *restore) startHub(ctx context.Context) error {
	if err := r.scale(ctx, r.marker.Data[replicasKey]); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return r.hub.Delete(ctx, r.marker)
}

func (r *restore) scale(ctx context.Context, replicas string) error {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: deploymentKey.Namespace, Name: deploymentKey.Name}}
	return r.hub.Patch(ctx, deployment, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%s}}`, replicas)))
}
