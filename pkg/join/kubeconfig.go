package join

import clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

// Kubeconfig is a kubeconfig for one user of a hub.
func Kubeconfig(hub *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) clientcmdapi.Config {
	const name = "hub"
	return clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: hub},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
}
