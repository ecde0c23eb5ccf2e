package registration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	claimclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/axlefleet/axle/pkg/kube"
)

const (
	probeInterval = 10 * time.Second
	// probePatience is how long the API server may fail before the cluster counts as unavailable.
	probePatience = 20 * time.Second
)

// Cluster is a real Kubernetes cluster as a Spoke.
type Cluster struct {
	client  kubernetes.Interface
	changed signal

	nodes, claims         cache.Store
	nodeWatch, claimWatch cache.Controller

	mu      sync.Mutex
	version string
	// fault is the API server's last answer, once it has failed for too long.
	fault    error
	answered time.Time
}

// NewCluster connects to a cluster. Only Observe keeps what it describes current.
func NewCluster(ctx context.Context, config *rest.Config) (*Cluster, error) {
	config = kube.Unthrottled(config)
	client, clientErr := kubernetes.NewForConfig(config)
	claims, claimsErr := claimclient.NewForConfig(config)
	if err := errors.Join(clientErr, claimsErr); err != nil {
		return nil, err
	}
	c := &Cluster{client: client, changed: newSignal()}
	if err := c.probe(ctx); err != nil {
		return nil, fmt.Errorf("reaching the cluster at %s: %w", config.Host, err)
	}
	changes := cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { c.changed.send() },
		UpdateFunc: func(_, _ any) { c.changed.send() },
		DeleteFunc: func(any) { c.changed.send() },
	}
	c.nodes, c.nodeWatch = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "nodes", "", fields.Everything()),
		ObjectType:    &corev1.Node{}, Handler: changes, Transform: trimNode,
	})
	c.claims, c.claimWatch = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(claims.RESTClient(), "clusterclaims", "", fields.Everything()),
		ObjectType:    &clusterv1alpha1.ClusterClaim{}, Handler: changes,
	})
	return c, nil
}

// trimNode drops the bulk of a node, which is its list of images.
func trimNode(obj any) (any, error) {
	if node, ok := obj.(*corev1.Node); ok {
		*node = corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name, ResourceVersion: node.ResourceVersion},
			Spec:       corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable},
			Status:     corev1.NodeStatus{Capacity: node.Status.Capacity, Allocatable: node.Status.Allocatable},
		}
	}
	return obj, nil
}

// Observe watches the cluster's nodes, claims and health until ctx ends. The ClusterClaim API must be served.
func (c *Cluster) Observe(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { c.nodeWatch.RunWithContext(ctx) })
	group.Go(func() { c.claimWatch.RunWithContext(ctx) })
	group.Go(func() {
		cache.WaitForCacheSync(ctx.Done(), c.nodeWatch.HasSynced, c.claimWatch.HasSynced)
		c.changed.send()
	})
	faults := complaints{}
	wait.UntilWithContext(ctx, func(ctx context.Context) { faults.note(ctx, "probing the cluster's API server", c.probe(ctx)) }, probeInterval)
}

func (c *Cluster) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeInterval)
	defer cancel()
	server, info := c.client.Discovery().RESTClient(), version.Info{}
	err := server.Get().AbsPath("/livez").Do(ctx).Error()
	if err == nil {
		var body []byte
		if body, err = server.Get().AbsPath("/version").DoRaw(ctx); err == nil {
			err = json.Unmarshal(body, &info)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.changed.send()
	if err == nil {
		c.version, c.fault, c.answered = info.GitVersion, nil, time.Now()
	} else if c.fault == nil && time.Since(c.answered) >= probePatience {
		c.fault = err
	}
	return err
}

// Changed implements Spoke.
func (c *Cluster) Changed() <-chan struct{} { return c.changed }

// Describe implements Spoke.
func (c *Cluster) Describe(ctx context.Context, status *clusterv1.ManagedClusterStatus) {
	c.mu.Lock()
	running, fault := c.version, c.fault
	c.mu.Unlock()
	SetAvailable(status, fault)
	if fault != nil {
		return
	}
	status.Version.Kubernetes = running
	if c.nodeWatch.HasSynced() {
		sumNodes(status, listed[*corev1.Node](c.nodes))
	}
	if c.claimWatch.HasSynced() {
		status.ClusterClaims = Claims(listed[*clusterv1alpha1.ClusterClaim](c.claims))
	} else if len(status.ClusterClaims) == 0 {
		// What the agent can run must be known from the moment that it is available.
		status.ClusterClaims = Claims(nil)
	}
	for i := range status.ManagedNamespaces {
		managed := &status.ManagedNamespaces[i]
		meta.SetStatusCondition(&managed.Conditions, c.provide(ctx, managed.Name))
	}
}

func listed[T any](store cache.Store) []T {
	var objects []T
	for _, obj := range store.List() {
		objects = append(objects, obj.(T))
	}
	return objects
}

// provide makes a namespace that one of the cluster's sets asks for. None is ever removed.
func (c *Cluster) provide(ctx context.Context, name string) metav1.Condition {
	condition := metav1.Condition{Type: "NamespaceAvailable", Status: metav1.ConditionTrue, Reason: "NamespaceApplied", Message: "The namespace exists"}
	if err := c.EnsureNamespace(ctx, name); err != nil {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "NamespaceApplyFailed", kube.Message(err.Error())
	}
	return condition
}

// EnsureNamespace creates a namespace unless it exists.
func (c *Cluster) EnsureNamespace(ctx context.Context, name string) error {
	namespaces := c.client.CoreV1().Namespaces()
	namespace, err := namespaces.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	} else if err == nil && namespace.DeletionTimestamp != nil {
		err = fmt.Errorf("namespace %s is being deleted", name)
	}
	return err
}
