package v1alpha1

import (
	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Values of a node's role.
const (
	RoleMaster  = "master"
	RoleWorker  = "worker"
	RoleArbiter = "arbiter"
)

// NodeSpec is one host of a site.
type NodeSpec struct {
	// HostName is the node's name, and its identity when the list changes.
	HostName string `json:"hostName"`
	// Role is the node's part in the cluster.
	// +kubebuilder:validation:Enum=master;worker;arbiter
	// +kubebuilder:default=master
	Role string `json:"role,omitempty"`
	// HostRef is the name and namespace of the node's objects. Unset, they are hostName and clusterName.
	HostRef *Reference `json:"hostRef,omitempty"`
	// BmcAddress is the URL of the host's management controller. It may change with a reinstall.
	BmcAddress string `json:"bmcAddress"`
	// BmcCredentialsName names the Secret with that controller's username and password.
	BmcCredentialsName BmcCredentialsName `json:"bmcCredentialsName"`
	// BootMACAddress is the address of the interface that the host boots from. It may change with a reinstall.
	// +kubebuilder:validation:Pattern=`[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}`
	BootMACAddress string `json:"bootMACAddress"`
	// BootMode is how the firmware starts the host.
	// +kubebuilder:default=UEFI
	BootMode metal3.BootMode `json:"bootMode,omitempty"`
	// AutomatedCleaningMode set to "metadata" clears the partition tables before and after use.
	// +kubebuilder:default=disabled
	AutomatedCleaningMode metal3.AutomatedCleaningMode `json:"automatedCleaningMode,omitempty"`
	// CPUArchitecture overrides the cluster's.
	// +kubebuilder:validation:Enum=x86_64;aarch64
	CPUArchitecture string `json:"cpuArchitecture,omitempty"`
	// IronicInspect set to "disabled" skips the inspection of the hardware.
	// +kubebuilder:validation:Enum="";disabled
	// +kubebuilder:default=""
	IronicInspect string `json:"ironicInspect,omitempty"`
	// RootDeviceHints choose the disk to install on. They may change with a reinstall.
	RootDeviceHints *metal3.RootDeviceHints `json:"rootDeviceHints,omitempty"`
	// NodeNetwork is the host's network configuration. Unset, the host uses DHCP.
	NodeNetwork *NodeNetwork `json:"nodeNetwork,omitempty"`
	// NodeLabels are put on the Node in the new cluster.
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`
	// InstallerArgs is a JSON list of arguments for coreos-installer.
	InstallerArgs string `json:"installerArgs,omitempty"`
	// IgnitionConfigOverride is Ignition JSON for this host's first boot from disk.
	IgnitionConfigOverride string `json:"ignitionConfigOverride,omitempty"`

	Manifests `json:",inline"`
}

// BmcCredentialsName names a Secret in the namespace of the node's objects.
type BmcCredentialsName struct {
	// Name is the Secret's name.
	Name string `json:"name"`
}

// NodeNetwork is a host's network configuration.
type NodeNetwork struct {
	// NetConfig is an nmstate document.
	// +kubebuilder:pruning:PreserveUnknownFields
	NetConfig runtime.RawExtension `json:"config,omitempty,omitzero"`
	// Interfaces tie the interface names in config to hardware. They may change with a reinstall.
	// +kubebuilder:validation:MinItems=1
	Interfaces []Interface `json:"interfaces,omitempty"`
}

// Interface is a network interface of a host.
type Interface struct {
	// Name is the interface's name in the nmstate document.
	Name string `json:"name"`
	// MacAddress is its hardware address.
	// +kubebuilder:validation:Pattern=`^([0-9A-Fa-f]{2}[:]){5}([0-9A-Fa-f]{2})$`
	MacAddress string `json:"macAddress"`
}
