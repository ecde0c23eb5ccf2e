package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/source"
)

const (
	defaultGitSecret     = "gitcredential"
	defaultWebhookSecret = "gitjob-webhook"
	knownHostsConfigMap  = "known-hosts"
	knownHostsKey        = "known_hosts"
	pathsKey             = "secrets-path.yaml"
)

// gitRequest is how a GitRepo's repository is read.
func (h *hub) gitRequest(ctx context.Context, repo *fleetv1.GitRepo, spec *fleetv1.GitRepoSpec) (source.Request, error) {
	request := source.Request{
		Spec:    source.Spec{Kind: source.Git, URL: spec.Repo, Branch: spec.Branch},
		Refresh: fmt.Sprint(spec.ForceSyncGeneration),
	}
	if spec.Branch == "" && spec.Revision != "" {
		request.Spec.Revision = spec.Revision
	} else {
		request.Spec.Branch = cmp.Or(spec.Branch, "master")
	}
	if !spec.DisablePolling {
		request.Interval = spec.PollingInterval.Or(defaultPollingInterval)
	}
	login, loginErr := h.secretOr(ctx, "spec.clientSecretName", repo.Namespace, spec.ClientSecretName, repo.Namespace, defaultGitSecret)
	hook, hookErr := h.secretOr(ctx, "spec.webhookSecret", repo.Namespace, spec.WebhookSecret, systemNamespace, defaultWebhookSecret)
	hosts, hostsErr := h.configMaps.find(ctx, systemNamespace, knownHostsConfigMap)
	if err := errors.Join(loginErr, hookErr, hostsErr); err != nil {
		return request, err
	}
	request.Spec.Credentials = source.Credentials{
		Username: login[corev1.BasicAuthUsernameKey], Password: login[corev1.BasicAuthPasswordKey],
		SSHKey: login[corev1.SSHAuthPrivateKey], KnownHosts: login[knownHostsKey],
		GitHubApp: source.GitHubApp{ID: login["github_app_id"], InstallationID: login["github_app_installation_id"], PrivateKey: login["github_app_private_key"]},
		CA:        string(spec.CABundle), InsecureSkipVerify: spec.InsecureSkipTLSVerify,
	}
	if hosts != nil && login[knownHostsKey] == "" {
		request.Spec.Credentials.KnownHosts = hosts.Data[knownHostsKey]
	}
	if request.Spec.Branch != "" {
		request.Webhook = &source.WebhookSecrets{
			GitHub: hook["github"], GitLab: hook["gitlab"], Gogs: hook["gogs"], Bitbucket: hook["bitbucket"], BitbucketServer: hook["bitbucket-server"],
			AzureUsername: hook["azure-username"], AzurePassword: hook["azure-password"],
		}
	}
	return request, nil
}

// secretOr returns the keys of the Secret that a field names, or else of a fallback that need not exist.
func (h *hub) secretOr(ctx context.Context, field, namespace, name, fallbackNamespace, fallback string) (map[string]string, error) {
	var secret *corev1.Secret
	var err error
	if name != "" {
		secret, err = h.secrets.get(ctx, field, namespace, name)
	} else if fallback != "" {
		secret, err = h.secrets.find(ctx, fallbackNamespace, fallback)
	}
	keys := map[string]string{}
	if secret != nil {
		for key, value := range secret.Data {
			keys[key] = string(value)
		}
	}
	return keys, err
}

func (h *hub) chartLogin(ctx context.Context, field, namespace, name string) (source.Credentials, error) {
	keys, err := h.secretOr(ctx, field, namespace, name, "", "")
	return source.Credentials{
		Username: keys[corev1.BasicAuthUsernameKey], Password: keys[corev1.BasicAuthPasswordKey], CA: keys["cacerts"],
		SSHKey: keys[corev1.SSHAuthPrivateKey], KnownHosts: keys[knownHostsKey],
		InsecureSkipVerify: keys["insecureSkipVerify"] == "true", PlainHTTP: keys["basicHTTP"] == "true",
	}, err
}

func (h *hub) helmOpCredentials(ctx context.Context, namespace string, options *fleetv1.BundleHelmOptions) (source.Credentials, error) {
	credentials, err := h.chartLogin(ctx, "spec.helmSecretName", namespace, options.SecretName)
	credentials.CA = cmp.Or(credentials.CA, string(options.CABundle))
	credentials.InsecureSkipVerify = credentials.InsecureSkipVerify || options.InsecureSkipTLSVerify
	return credentials, err
}

// remoteChart is the source of a HelmOp's chart.
func remoteChart(helm *fleetv1.HelmOptions, credentials source.Credentials) (source.Spec, error) {
	spec, _, remote := source.ParseChart(helm.Repo, helm.Chart, helm.Version)
	spec.Credentials = credentials
	switch {
	case !remote || spec.Kind != source.Chart || helm.Chart == "" && !strings.HasPrefix(helm.Repo, "oci://"):
		return spec, errors.New("spec.helm: give repo and chart, an oci:// repo, or the URL of an archive in chart")
	case helm.Repo == "" && !strings.HasPrefix(helm.Chart, "oci://") && helm.Version != "":
		return spec, errors.New("spec.helm.version: an archive has only one version")
	}
	return spec, nil
}

// chartAccess holds a GitRepo's credentials for charts.
type chartAccess struct {
	allowed *regexp.Regexp
	// git lends its trust, never its login.
	git    source.Credentials
	shared source.Credentials
	byPath map[string]source.Credentials
}

func (h *hub) chartAccess(ctx context.Context, namespace string, spec *fleetv1.GitRepoSpec, git source.Credentials) (*chartAccess, error) {
	access := &chartAccess{git: git, byPath: map[string]source.Credentials{}}
	var err error
	if spec.HelmRepoURLRegex != "" {
		if access.allowed, err = regexp.Compile("^(?:" + spec.HelmRepoURLRegex + ")"); err != nil {
			return nil, fmt.Errorf("spec.helmRepoURLRegex: %w", err)
		}
	}
	if access.shared, err = h.chartLogin(ctx, "spec.helmSecretName", namespace, spec.HelmSecretName); err != nil || spec.HelmSecretNameForPaths == "" {
		return access, err
	}
	secret, err := h.secrets.get(ctx, "spec.helmSecretNameForPaths", namespace, spec.HelmSecretNameForPaths)
	if err != nil {
		return nil, err
	}
	var entries map[string]struct {
		Username, Password            string
		CABundle, SSHPrivateKey       []byte
		InsecureSkipVerify, BasicHTTP bool
	}
	if yaml.Unmarshal(secret.Data[pathsKey], &entries) != nil || len(entries) == 0 {
		// The parser's message could quote the Secret.
		return nil, fmt.Errorf("spec.helmSecretNameForPaths: key %s of Secret %s must map paths to credentials", pathsKey, secret.Name)
	}
	for pattern, e := range entries {
		access.byPath[path.Clean(strings.TrimLeft(pattern, "/"))] = source.Credentials{
			Username: e.Username, Password: e.Password, CA: string(e.CABundle), SSHKey: string(e.SSHPrivateKey),
			InsecureSkipVerify: e.InsecureSkipVerify, PlainHTTP: e.BasicHTTP,
		}
	}
	return access, nil
}

// credentials are for a chart at url, used by the bundle in dir. A fleet.yaml chooses the URL, so a login goes only
// where the GitRepo allows.
func (a *chartAccess) credentials(dir, url string) source.Credentials {
	chosen := a.shared
	for _, pattern := range append([]string{dir}, slices.Sorted(maps.Keys(a.byPath))...) {
		entry, listed := a.byPath[pattern]
		if matches, _ := path.Match(pattern, dir); listed && (matches || pattern == dir) {
			chosen = entry
			break
		}
	}
	if a.allowed == nil || !a.allowed.MatchString(url) {
		chosen.Username, chosen.Password, chosen.SSHKey = "", "", ""
	}
	chosen.CA, chosen.KnownHosts = cmp.Or(chosen.CA, a.git.CA), cmp.Or(chosen.KnownHosts, a.git.KnownHosts)
	return chosen
}
