package provision

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/site"
	"github.com/axlefleet/axle/templates"
)

const (
	// backupLabel makes a hub backup take a ConfigMap along.
	backupLabel = "cluster.open-cluster-management.io/backup"
	// publishedLabel marks the hub's own copies of the default templates.
	publishedLabel = "axlefleet.io/default-templates"
	settingsName   = "siteconfig-operator-configuration"
	allowReinstall = "allowReinstalls"
	cachedSets     = 512
)

// templateCache parses each version of a ConfigMap once.
type templateCache struct {
	client client.Client
	// parsed holds a *templateSlot for each ConfigMap.
	parsed *lru.Cache
	mu     sync.Mutex
}

type templateSlot struct {
	sync.Mutex
	current *parsedTemplates
}

type parsedTemplates struct {
	version   string
	templates *site.Templates
	err       error
	// runaway is set once a site that uses them has run out of steps. Such sites then take turns,
	// so that they cannot occupy every worker.
	runaway atomic.Bool
	turn    sync.Mutex
}

func newTemplateCache(c client.Client) *templateCache {
	return &templateCache{client: c, parsed: lru.New(cachedSets)}
}

// get returns the templates of source at its version or a later one. A custom set is also labelled for backup.
func (c *templateCache) get(ctx context.Context, source client.Object, custom bool) (*parsedTemplates, error) {
	key := client.ObjectKeyFromObject(source)
	slot := c.slot(key)
	slot.Lock()
	defer slot.Unlock()
	if slot.current != nil && !newer(source.GetResourceVersion(), slot.current.version) {
		return slot.current, nil
	}
	configMap := &corev1.ConfigMap{}
	if err := c.client.Get(ctx, key, configMap); err != nil {
		return nil, err
	}
	if _, labelled := configMap.Labels[backupLabel]; custom && !labelled {
		if err := patchMetadata(ctx, c.client, configMap, map[string]any{"labels": map[string]string{backupLabel: ""}}); err != nil {
			return nil, err
		}
	}
	slot.current = &parsedTemplates{version: configMap.ResourceVersion}
	slot.current.templates, slot.current.err = site.ParseTemplates(key.Namespace, key.Name, configMap.Data)
	return slot.current, nil
}

func (c *templateCache) slot(key client.ObjectKey) *templateSlot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slot, found := c.parsed.Get(key); found {
		return slot.(*templateSlot)
	}
	slot := &templateSlot{}
	c.parsed.Add(key, slot)
	return slot
}

func isPublished(configMap client.Object) bool {
	return configMap.GetNamespace() == deploy.HubNamespace && configMap.GetLabels()[publishedLabel] != ""
}

// publisher puts the default templates where people look for them, to read and copy, and the settings beside them.
// Rendering does not depend on it, so a failure is only logged.
type publisher struct{ client client.Client }

func (p publisher) Start(ctx context.Context) error {
	if err := p.publishAll(ctx); err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not publish the default site templates")
	}
	return nil
}

func (p publisher) publishAll(ctx context.Context) error {
	sets, err := templates.Sets()
	if err != nil {
		return err
	}
	wanted := []*corev1.ConfigMap{{
		ObjectMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: settingsName},
		Data:       map[string]string{allowReinstall: "false"},
	}}
	for name, data := range sets {
		wanted = append(wanted, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: name, Labels: map[string]string{publishedLabel: "true"}},
			Data:       data, Immutable: new(true),
		})
	}
	for _, configMap := range wanted {
		if err := p.publish(ctx, configMap); err != nil {
			return fmt.Errorf("ConfigMap %s: %w", configMap.Name, err)
		}
	}
	return nil
}

// publish replaces only the hub's own outdated copy. What anyone else wrote stays, and is used.
func (p publisher) publish(ctx context.Context, want *corev1.ConfigMap) error {
	have := &corev1.ConfigMap{}
	err := p.client.Get(ctx, client.ObjectKeyFromObject(want), have)
	if err == nil {
		if !isPublished(have) || maps.Equal(have.Data, want.Data) {
			return nil
		}
		err = p.client.Delete(ctx, have, client.Preconditions{UID: &have.UID})
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return client.IgnoreAlreadyExists(p.client.Create(ctx, want))
}
