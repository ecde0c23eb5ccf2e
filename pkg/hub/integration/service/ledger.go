package service

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
)

const ledgerKey = "objects"

// ledger lists, in a ConfigMap, the keys of the objects that this hub may have made in a service. Only those are ever
// removed, so a hub that lost its data removes nothing, and no Tenant needs a finalizer that an outage would hold.
type ledger struct {
	client client.Client
	name   string
	keys   sets.Set[string]
}

func readLedger(ctx context.Context, c client.Client, service string) (*ledger, error) {
	l := &ledger{client: c, name: "axle-" + strings.ToLower(service) + "-ledger"}
	var stored corev1.ConfigMap
	if err := c.Get(ctx, client.ObjectKey{Namespace: deploy.HubNamespace, Name: l.name}, &stored); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", l.name, err)
	}
	l.keys = sets.New(strings.Split(stored.Data[ledgerKey], "\n")...).Delete("")
	return l, nil
}

func (l *ledger) save(ctx context.Context, keys sets.Set[string]) error {
	if keys.Equal(l.keys) {
		return nil
	}
	err := kube.Apply(ctx, l.client, deploy.HubName, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: l.name},
		Data:       map[string]string{ledgerKey: strings.Join(sets.List(keys), "\n")},
	})
	if err == nil {
		l.keys = keys
	}
	return err
}
