// Package fleet holds the commands that only users of Fleet's API need.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/manifest"
)

const answerPoll = 200 * time.Millisecond

// Commands returns axle register.
func Commands(env *command.Env) []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "register -f VALUES",
		Short: "Join a cluster to a Fleet workspace with a registration token",
		Long: `Join the kubeconfig's cluster to a hub, where Fleet would install its agent chart. VALUES is the "values" key of a
ClusterRegistrationToken's Secret, or - for standard input. No other credential for the hub is needed.
Run again, it finds the same Cluster and installs the agent again.`,
		Example: `  kubectl --context hub -n fleet-default get secret edge -o jsonpath='{.data.values}' | base64 -d > values.yaml
  axle register --context ber-014 -f values.yaml --labels env=prod`,
		Args: cobra.NoArgs,
	}
	file := cmd.Flags().StringP("values", "f", "", "the token's values")
	labels := cmd.Flags().StringToString("labels", nil, "labels for the Cluster, if it is new")
	id := cmd.Flags().String("client-id", "", "the clientID of the Cluster to become (default: the UID of the namespace kube-system)")
	timeout := cmd.Flags().Duration("timeout", time.Minute, "how long to wait for the hub's answer")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *file == "" {
			return command.Usagef("pass the token's values with -f")
		}
		values, err := readValues(env, *file)
		if err != nil {
			return err
		}
		values.ClientID = cmp.Or(*id, values.ClientID)
		maps.Copy(values.Labels, *labels)
		return register(cmd.Context(), env, values, *timeout)
	}
	return []*cobra.Command{cmd}
}

func readValues(env *command.Env, file string) (*bundle.RegistrationValues, error) {
	var text []byte
	var err error
	if file == "-" {
		text, err = io.ReadAll(env.In)
	} else {
		text, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Mappings(file, text)
	if err != nil {
		return nil, err
	}
	values := &bundle.RegistrationValues{}
	for _, document := range documents {
		if text, err = json.Marshal(document.Object); err == nil {
			err = json.Unmarshal(text, values)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if values.APIServerURL == "" || values.Token == "" || values.ClusterNamespace == "" {
		return nil, fmt.Errorf("%s: needs apiServerURL, token and clusterNamespace, as in a ClusterRegistrationToken's Secret", file)
	}
	if values.Labels == nil {
		values.Labels = map[string]string{}
	}
	return values, nil
}

func register(ctx context.Context, env *command.Env, values *bundle.RegistrationValues, timeout time.Duration) error {
	spoke, err := env.Client()
	if err != nil {
		return err
	}
	system := &corev1.Namespace{}
	if err := spoke.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, system); err != nil {
		return err
	}
	hub, err := kube.NewClient(&rest.Config{
		Host: values.APIServerURL, BearerToken: values.Token, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(values.APIServerCA)},
	})
	if err != nil {
		return err
	}
	request := &fleetv1.ClusterRegistration{
		ObjectMeta: metav1.ObjectMeta{Namespace: values.ClusterNamespace, GenerateName: "request-"},
		Spec:       fleetv1.ClusterRegistrationSpec{ClientID: cmp.Or(values.ClientID, string(system.UID)), ClientRandom: rand.Text(), ClusterLabels: values.Labels},
	}
	if errs := metavalidation.ValidateLabels(values.Labels, field.NewPath("labels")); len(errs) > 0 {
		return errs.ToAggregate()
	}
	if err := hub.Create(ctx, request); err != nil {
		return fmt.Errorf("asking %s to register the cluster (has the token expired?): %w", values.APIServerURL, err)
	}
	answer, key := &corev1.Secret{}, client.ObjectKey{Namespace: request.Namespace, Name: bundle.AnswerName(&request.Spec)}
	// The token may not watch or list, and may read the answer only once it is there.
	err = wait.PollUntilContextTimeout(ctx, answerPoll, timeout, true, func(ctx context.Context) (bool, error) {
		err := hub.Get(ctx, key, answer)
		if apierrors.IsForbidden(err) {
			return false, nil
		}
		return err == nil, client.IgnoreNotFound(err)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the hub did not grant %s in %s; see the Cluster that its status names", kube.Describe("ClusterRegistration", request), timeout)
	} else if err != nil {
		return err
	}
	objects, err := importer.Objects(answer)
	if err = cmp.Or(err, importer.CheckVacant(ctx, spoke, string(answer.Data[bundle.AnswerClusterKey]))); err == nil {
		err = importer.Install(ctx, spoke, objects)
	}
	if err != nil {
		return fmt.Errorf("installing the agent: %w", err)
	}
	env.Printf("The agent is installed, and joins workspace %s with clientID %s.\n", request.Namespace, request.Spec.ClientID)
	return nil
}
