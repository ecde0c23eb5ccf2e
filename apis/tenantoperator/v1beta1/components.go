package v1beta1

import "k8s.io/apimachinery/pkg/runtime"

// Components are the console, showback and what they stand on.
type Components struct {
	// console turns the web console on.
	Console bool `json:"console,omitempty"`
	// showback turns cost reporting on.
	Showback bool `json:"showback,omitempty"`
	// +optional
	ShowbackOpts ShowbackOptions `json:"showbackOpts,omitzero"`
	// +optional
	Ingress           Ingress            `json:"ingress,omitzero"`
	Prometheus        *ServerComponent   `json:"prometheus,omitempty"`
	OpenCost          *ServerComponent   `json:"opencost,omitempty"`
	Postgres          *PostgresComponent `json:"postgres,omitempty"`
	Dex               *DexComponent      `json:"dex,omitempty"`
	FinOpsOperator    *ChartValues       `json:"finopsOperator,omitempty"`
	DexConfigOperator *ChartValues       `json:"dexConfigOperator,omitempty"`
}

// Mode says who runs a component.
//
// +kubebuilder:validation:Enum=Managed;External
type Mode string

const (
	// ModeManaged has the hub deploy the component.
	ModeManaged Mode = "Managed"
	// ModeExternal has the hub connect to one that exists.
	ModeExternal Mode = "External"
)

// ChartValues configure a component's chart.
type ChartValues struct {
	// values are Helm values.
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`
}

// Component is what all components have.
type Component struct {
	// mode defaults to Managed.
	Mode        Mode `json:"mode,omitempty"`
	ChartValues `json:",inline"`
}

// ServerComponent is Prometheus or OpenCost.
type ServerComponent struct {
	Component `json:",inline"`
	// +optional
	External ExternalServer `json:"external,omitzero"`
}

// ExternalServer locates a server.
type ExternalServer struct {
	// serverURL is the base URL for queries.
	ServerURL string `json:"serverURL,omitempty"`
}

// PostgresComponent is the database.
type PostgresComponent struct {
	Component `json:",inline"`
	// +optional
	External ExternalPostgres `json:"external,omitzero"`
}

// ExternalPostgres locates a database.
type ExternalPostgres struct {
	// secretRef has the key dsn, or host, port, username, password, database and sslmode.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// DexComponent is the identity provider.
type DexComponent struct {
	Component `json:",inline"`
	// +optional
	External ExternalDex `json:"external,omitzero"`
}

// ExternalDex locates an identity provider.
type ExternalDex struct {
	// issuer is the OIDC issuer's URL.
	Issuer string `json:"issuer,omitempty"`
}

// Ingress exposes the components, on one shared host or on a host each.
type Ingress struct {
	IngressClassName string `json:"ingressClassName,omitempty"`
	IngressHost      `json:",inline"`
	// +optional
	Console IngressRoute `json:"console,omitzero"`
	// +optional
	Gateway IngressRoute `json:"gateway,omitzero"`
	// +optional
	Dex IngressRoute `json:"dex,omitzero"`
	// +optional
	FinOpsGateway IngressRoute `json:"finopsGateway,omitzero"`
}

// IngressHost is a host and its certificate.
type IngressHost struct {
	Host          string `json:"host,omitempty"`
	TLSSecretName string `json:"tlsSecretName,omitempty"`
}

// IngressRoute exposes one component.
type IngressRoute struct {
	IngressHost `json:",inline"`
	// path is the component's place on the shared host.
	Path string `json:"path,omitempty"`
}

// ShowbackOptions configure cost reporting.
type ShowbackOptions struct {
	// retentionPeriod is how long Prometheus keeps samples. The default is 7d.
	RetentionPeriod string `json:"retentionPeriod,omitempty"`
	// cloudPricingSecretRef holds OpenCost's billing settings.
	// +optional
	CloudPricingSecretRef SecretRef `json:"cloudPricingSecretRef,omitzero"`
	// custom overrides the default prices.
	// +optional
	Custom Pricing `json:"custom,omitzero"`
}

// Pricing is a price list. Prices are decimal numbers.
type Pricing struct {
	Provider    string `json:"provider,omitempty"`
	Description string `json:"description,omitempty"`
	// CPU is the price of a core-hour.
	CPU     string `json:"CPU,omitempty"`
	SpotCPU string `json:"spotCPU,omitempty"`
	// RAM is the price of a GiB-hour.
	RAM     string `json:"RAM,omitempty"`
	SpotRAM string `json:"spotRAM,omitempty"`
	// GPU is the price of a GPU-hour.
	GPU string `json:"GPU,omitempty"`
	// storage is the price of a GiB-hour.
	Storage string `json:"storage,omitempty"`
	// zoneNetworkEgress is the price of a GiB, as are the other two.
	ZoneNetworkEgress     string `json:"zoneNetworkEgress,omitempty"`
	RegionNetworkEgress   string `json:"regionNetworkEgress,omitempty"`
	InternetNetworkEgress string `json:"internetNetworkEgress,omitempty"`
	// spotLabel and spotLabelValue mark spot nodes.
	SpotLabel         string `json:"spotLabel,omitempty"`
	SpotLabelValue    string `json:"spotLabelValue,omitempty"`
	AWSSpotDataBucket string `json:"awsSpotDataBucket,omitempty"`
	AWSSpotDataRegion string `json:"awsSpotDataRegion,omitempty"`
	AWSSpotDataPrefix string `json:"awsSpotDataPrefix,omitempty"`
	ProjectID         string `json:"projectId,omitempty"`
}
