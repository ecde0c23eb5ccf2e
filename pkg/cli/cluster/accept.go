package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

type acceptOptions struct {
	*command.Env
	agent string
}

func acceptCommand(env *command.Env) *cobra.Command {
	o := &acceptOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "accept NAME...",
		Short: "Let in clusters whose agents have asked to join",
		Long: `Sets spec.hubAcceptsClient, and approves the pending certificate request of each cluster's agent.
A request for any other identity is never approved, nor one for a name under which another agent is live.`,
		Example:           "  axle accept ber-014 ber-022",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeNames(env),
		RunE: func(cmd *cobra.Command, names []string) error {
			hub, err := env.Hub()
			if err != nil {
				return err
			}
			var faults []error
			for _, name := range names {
				faults = append(faults, o.accept(cmd.Context(), hub, name))
			}
			return errors.Join(faults...)
		},
	}
	cmd.Flags().StringVar(&o.agent, "agent", "", "the ID of the agent to approve, when several ask for one name")
	return cmd
}

func (o *acceptOptions) accept(ctx context.Context, hub client.Client, name string) error {
	cluster, err := get(ctx, hub, name)
	if err != nil {
		return err
	}
	if cluster.DeletionTimestamp != nil {
		return fmt.Errorf("cluster %s is being detached", name)
	}
	requests, err := o.approvable(ctx, hub, cluster)
	if err != nil {
		return err
	}
	for _, request := range requests {
		if err := registration.Approve(ctx, hub, request, "Approved with axle accept"); err != nil {
			return err
		}
		o.Printf("certificatesigningrequest/%s approved (asked by %s)\n", request.Name, request.Spec.Username)
	}
	if !cluster.Spec.HubAcceptsClient {
		if err := hub.Patch(ctx, cluster, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"hubAcceptsClient":true}}`))); err != nil {
			return err
		}
	}
	o.Printf("managedcluster/%s accepted\n", name)
	if len(requests) == 0 && len(cluster.Status.Conditions) == 0 {
		o.Notef("No agent of %s is waiting for a certificate; if one asks later, run this again.", name)
	}
	return nil
}

// approvable returns the pending requests of the one agent that may speak for a cluster.
func (o *acceptOptions) approvable(ctx context.Context, hub client.Reader, cluster *clusterv1.ManagedCluster) ([]*certificatesv1.CertificateSigningRequest, error) {
	all := &certificatesv1.CertificateSigningRequestList{}
	if err := hub.List(ctx, all, client.MatchingLabels{clusterv1.ClusterNameLabelKey: cluster.Name}); err != nil {
		return nil, err
	}
	var requests []*certificatesv1.CertificateSigningRequest
	agents := sets.New[string]()
	for i := range all.Items {
		request := &all.Items[i]
		if !join.Pending(request) {
			continue
		}
		agent, err := join.Applicant(request)
		if err != nil {
			o.Notef("warning: CertificateSigningRequest %s is not approved: %v", request.Name, err)
			continue
		}
		if o.agent != "" && agent != o.agent {
			continue
		}
		if taken, err := registration.Taken(ctx, hub, cluster, request, agent); err != nil {
			return nil, err
		} else if taken {
			return nil, fmt.Errorf("cluster %s has a live agent, and CertificateSigningRequest %s is another's; give that cluster its own name, or stop the first agent", cluster.Name, request.Name)
		}
		requests = append(requests, request)
		agents.Insert(agent)
	}
	if agents.Len() > 1 {
		return nil, fmt.Errorf("%d agents ask to be cluster %s: %s; choose one with --agent", agents.Len(), cluster.Name, kube.Names(agents.UnsortedList()))
	}
	if agents.Len() == 0 && o.agent != "" {
		return nil, fmt.Errorf("agent %s has no pending request for cluster %s", o.agent, cluster.Name)
	}
	return requests, nil
}
