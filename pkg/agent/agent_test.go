package agent_test

import (
	"strings"
	"testing"
	"time"

	"github.com/axlefleet/axle/pkg/agent"
)

func TestValidateNamesEveryFaultyFlag(t *testing.T) {
	bad := agent.Options{ClusterName: "Site_1", ServerURLs: []string{"http://api"}, Annotations: map[string]string{"env": "prod"}, CertificateLifetime: time.Minute}
	err := bad.Validate()
	for _, flag := range []string{"--cluster-name", "--bootstrap-kubeconfig", "--spoke-external-server-urls", "--cluster-annotations", "--certificate-lifetime"} {
		if err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s is not named in: %v", flag, err)
		}
	}
	good := agent.Options{ClusterName: "site-1", BootstrapKubeconfig: "hub.kubeconfig"}
	if err := good.Validate(); err != nil {
		t.Error(err)
	}
}
