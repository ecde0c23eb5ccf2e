package node

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// tokenSeconds outlasts any process, since nothing refreshes the token. It dies with its pod all the same.
const tokenSeconds = 10 * 365 * 24 * 3600

func (n *node) podDir(pod types.UID) string { return filepath.Join(n.Dir, "pods", string(pod)) }

// volumeDir is a volume's folder. That of a claim outlasts the pod.
func (n *node) volumeDir(pod *corev1.Pod, volume string) string {
	for _, v := range pod.Spec.Volumes {
		if v.Name == volume && v.PersistentVolumeClaim != nil {
			return filepath.Join(n.Dir, "claims", filepath.Base(v.PersistentVolumeClaim.ClaimName))
		}
	}
	return filepath.Join(n.podDir(pod.UID), "volumes", volume)
}

// writeVolumes gives each volume a folder, and fills those of Secrets.
func (n *node) writeVolumes(ctx context.Context, pod *corev1.Pod) error {
	for _, volume := range pod.Spec.Volumes {
		dir := n.volumeDir(pod, volume.Name)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if volume.Secret == nil {
			continue
		}
		secret := &corev1.Secret{}
		if err := n.client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: volume.Secret.SecretName}, secret); err != nil {
			if optional := volume.Secret.Optional; optional == nil || !*optional || client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		for name, content := range secret.Data {
			if err := renameio.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeKubeconfig gives the pod its ServiceAccount's rights and no more.
func (n *node) writeKubeconfig(ctx context.Context, pod *corev1.Pod) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(tokenSeconds)),
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
	}}
	if err := n.client.SubResource("token").Create(ctx, account, request); err != nil {
		return err
	}
	const name = "pod"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: pod.Namespace}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: n.config.Host, CertificateAuthorityData: n.config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: request.Status.Token}},
	}, filepath.Join(n.podDir(pod.UID), "kubeconfig"))
}

// assignPorts finds a free loopback address for each of the container's ports, and lists them in the pod's ports.json.
// Should another process take one first, the program exits and is given others.
func (n *node) assignPorts(pod *corev1.Pod) (map[int32]string, error) {
	addresses := map[int32]string{}
	for _, port := range pod.Spec.Containers[0].Ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses[port.ContainerPort] = listener.Addr().String()
	}
	text, err := json.Marshal(addresses)
	if err != nil {
		return nil, err
	}
	return addresses, renameio.WriteFile(filepath.Join(n.podDir(pod.UID), "ports.json"), text, 0o600)
}

// invocation is the container's command line and environment, with its mount paths moved to the volumes' folders
// and its ports to their addresses.
func (n *node) invocation(pod *corev1.Pod, addresses map[int32]string) (args, env []string) {
	container := pod.Spec.Containers[0]
	fields := map[string]string{"metadata.name": pod.Name, "metadata.namespace": pod.Namespace, "metadata.uid": string(pod.UID)}
	var replacements []string
	for _, mount := range container.VolumeMounts {
		replacements = append(replacements, mount.MountPath, n.volumeDir(pod, mount.Name))
	}
	for _, port := range container.Ports {
		replacements = append(replacements, fmt.Sprintf("=:%d", port.ContainerPort), "="+addresses[port.ContainerPort])
	}
	env = []string{clientcmd.RecommendedConfigPathEnvVar + "=" + filepath.Join(n.podDir(pod.UID), "kubeconfig"), "TMPDIR=" + n.podDir(pod.UID)}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			variable.Value = fields[from.FieldRef.FieldPath]
		}
		// Any other variable, such as LD_PRELOAD, could run a stranger's code on this machine.
		if strings.HasPrefix(variable.Name, "POD_") {
			env = append(env, variable.Name+"="+variable.Value)
		}
		replacements = append(replacements, "$("+variable.Name+")", variable.Value)
	}
	args = slices.Concat(container.Command, container.Args)
	replacer := strings.NewReplacer(replacements...)
	for i, arg := range args {
		args[i] = replacer.Replace(arg)
	}
	return args, env
}
