package registration

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	hubContact = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "axle_agent_hub_contact_timestamp_seconds", Help: "When the hub last granted a request under the agent's certificate; 0 if it has not since the start.",
	})
	certificateExpiry = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "axle_agent_certificate_expiry_timestamp_seconds", Help: "When the agent's certificate expires; 0 while it has none.",
	})
)

func noteAnswer(response *http.Response) {
	if response.StatusCode < http.StatusMultipleChoices {
		hubContact.SetToCurrentTime()
	}
}

func noteCertificate(text []byte) {
	if chain, err := cert.ParseCertsPEM(text); err == nil {
		certificateExpiry.Set(float64(chain[0].NotAfter.Unix()))
	}
}
