// Package settings is how an integration reads the IntegrationConfig, and what that refers to, and reports on it.
package settings

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// Effective returns a folded copy of the IntegrationConfig that counts, or nil.
func Effective(ctx context.Context, c client.Reader) (*tenantv1beta1.IntegrationConfig, error) {
	var all tenantv1beta1.IntegrationConfigList
	if err := c.List(ctx, &all); err != nil {
		return nil, fmt.Errorf("listing IntegrationConfigs: %w", err)
	}
	return tenancy.EffectiveConfig(all.Items), nil
}

// Reasons that integrations share.
const (
	// ReasonSynced means that all is as the settings ask.
	ReasonSynced = "Synced"
	// ReasonInvalidSpec means that only an edit of the IntegrationConfig can help.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonUnavailable means that a service is down or refuses the hub, and is being tried again.
	ReasonUnavailable = "Unavailable"
	// ReasonRefused means that all is done but what the message names.
	ReasonRefused = "Refused"
)

// Condition is what an integration says of itself.
type Condition struct {
	Type            string
	Holds           bool
	Reason, Message string
}

// Report sets one writer's conditions on config, for the generation that config has, and removes those of the owned
// types that are not given. Other writers' conditions stay, and nothing is written if nothing changes.
// A nil config is passed over.
func Report(ctx context.Context, mgr ctrl.Manager, config *tenantv1beta1.IntegrationConfig, owned []string, conditions ...Condition) error {
	if config == nil {
		return nil
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		// Writers do not watch the status, so the cache could hide from one of them what it last wrote.
		current := &tenantv1beta1.IntegrationConfig{}
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(config), current); err != nil || current.UID != config.UID {
			return client.IgnoreNotFound(err)
		}
		return kube.UpdateStatus(ctx, mgr.GetClient(), current, func() { merge(&current.Status.Conditions, config, owned, conditions) })
	})
}

func merge(all *[]metav1.Condition, config metav1.Object, owned []string, conditions []Condition) {
	for _, kind := range owned {
		if !slices.ContainsFunc(conditions, func(c Condition) bool { return c.Type == kind }) {
			meta.RemoveStatusCondition(all, kind)
		}
	}
	for _, c := range conditions {
		kube.SetCondition(all, config, c.Type, c.Holds, c.Reason, c.Message)
	}
}
