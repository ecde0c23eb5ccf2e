package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/local"
)

// pod is one that the stand-in node really runs.
type pod struct {
	corev1.Pod
	dir string
}

// pods returns the hub's pods or a klusterlet's, by their namespace.
func (f fleet) pods(t *testing.T, cluster, namespace string) (running []pod) {
	t.Helper()
	c := f.cluster(t, cluster).Client
	testbed.Eventually(t, func() error {
		var list corev1.PodList
		testbed.Must(t, c.List(t.Context(), &list, client.InNamespace(namespace), client.HasLabels{"app.kubernetes.io/name"}))
		running = nil
		for _, item := range list.Items {
			if item.Status.Phase == corev1.PodRunning && item.DeletionTimestamp == nil {
				running = append(running, pod{item, filepath.Join(string(f.Folder), "clusters", cluster, "pods", string(item.UID))})
			}
		}
		if len(running) == 0 {
			return fmt.Errorf("no pod runs in %s", namespace)
		}
		return nil
	})
	return running
}

// get reads a path from the container's port of that name.
func (p pod) get(port, path string) (string, error) {
	text, err := os.ReadFile(filepath.Join(p.dir, "ports.json"))
	if err != nil {
		return "", err
	}
	var addresses map[int32]string
	if err := json.Unmarshal(text, &addresses); err != nil {
		return "", err
	}
	ports := p.Spec.Containers[0].Ports
	i := slices.IndexFunc(ports, func(candidate corev1.ContainerPort) bool { return candidate.Name == port })
	if i < 0 {
		return "", fmt.Errorf("pod %s has no port %s", p.Name, port)
	}
	response, err := http.Get("http://" + addresses[ports[i].ContainerPort] + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s of pod %s: %s: %s", path, p.Name, response.Status, body)
	}
	return string(body), err
}

func TestPodsAnswerTheirProbesAndRunAsTheirServiceAccounts(t *testing.T) {
	f := sharedFleet(t)
	for _, p := range slices.Concat(f.pods(t, local.Hub, deploy.HubNamespace), f.pods(t, "spoke1", join.AgentNamespace)) {
		for _, probe := range []*corev1.Probe{p.Spec.Containers[0].LivenessProbe, p.Spec.Containers[0].ReadinessProbe} {
			testbed.Eventually(t, func() error {
				_, err := p.get(probe.HTTPGet.Port.StrVal, probe.HTTPGet.Path)
				return err
			})
		}
		as, review := testbed.Connect(t, filepath.Join(p.dir, "kubeconfig")).Client, &authenticationv1.SelfSubjectReview{}
		testbed.Must(t, as.Create(t.Context(), review))
		if got, want := review.Status.UserInfo.Username, "system:serviceaccount:"+p.Namespace+":"+p.Spec.ServiceAccountName; got != want {
			t.Errorf("pod %s runs as %s, want %s", p.Name, got, want)
		}
		if err := as.List(t.Context(), &corev1.NodeList{}); p.Namespace == deploy.HubNamespace && !apierrors.IsForbidden(err) {
			t.Errorf("the hub has more than its shipped roles; listing nodes gave: %v", err)
		}
	}
}
