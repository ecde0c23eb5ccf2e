package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// Limits are the defaults and limits of one workspace. Lists are the union over its objects; an empty list allows all.
type Limits struct {
	requireAccount, allowNamespaceCreation bool
	// accounts binds everything in the workspace, and gitAccounts what comes from Git.
	accounts, gitAccounts  []string
	gitAccount, gitSecret  string
	gitSecrets, gitRepos   []string
	namespaces             []string
	namespaceSelector      *metav1.LabelSelector
	helmAccount            string
	helmSecret             string
	helmSecrets, helmRepos []string
	charts                 []string
}

// NewLimits combines a workspace's restrictions and policies. The first default by name wins, restrictions before policies.
func NewLimits(restrictions []fleetv1.GitRepoRestriction, policies []fleetv1.Policy) *Limits {
	slices.SortFunc(restrictions, func(a, b fleetv1.GitRepoRestriction) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(policies, func(a, b fleetv1.Policy) int { return strings.Compare(a.Name, b.Name) })
	l := &Limits{}
	for _, r := range restrictions {
		l.gitAccount, l.gitSecret = cmp.Or(l.gitAccount, r.DefaultServiceAccount), cmp.Or(l.gitSecret, r.DefaultClientSecretName)
		l.gitAccounts = append(l.gitAccounts, r.AllowedServiceAccounts...)
		l.gitSecrets = append(l.gitSecrets, r.AllowedClientSecretNames...)
		l.gitRepos = append(l.gitRepos, r.AllowedRepoPatterns...)
		l.namespaces = append(l.namespaces, r.AllowedTargetNamespaces...)
		l.namespaceSelector = bothSelectors(l.namespaceSelector, r.AllowedTargetNamespaceSelector)
	}
	for _, p := range policies {
		git, helm := deref(p.GitRepo), deref(p.HelmOp)
		l.requireAccount = l.requireAccount || p.RequireServiceAccount
		l.allowNamespaceCreation = l.allowNamespaceCreation || p.AllowNamespaceCreation
		l.accounts = append(l.accounts, p.AllowedServiceAccounts...)
		l.gitAccount, l.gitSecret = cmp.Or(l.gitAccount, git.DefaultServiceAccount), cmp.Or(l.gitSecret, git.DefaultClientSecretName)
		l.gitSecrets = append(l.gitSecrets, git.AllowedClientSecretNames...)
		l.gitRepos = append(l.gitRepos, anchored(git.AllowedRepoPatterns)...)
		l.helmAccount, l.helmSecret = cmp.Or(l.helmAccount, helm.DefaultServiceAccount), cmp.Or(l.helmSecret, helm.DefaultHelmSecretName)
		l.helmSecrets = append(l.helmSecrets, helm.AllowedHelmSecretNames...)
		l.helmRepos = append(l.helmRepos, anchored(helm.AllowedHelmRepoPatterns)...)
		l.charts = append(l.charts, anchored(helm.AllowedChartPatterns)...)
	}
	l.gitAccounts = append(l.gitAccounts, l.accounts...)
	if len(l.accounts) > 0 {
		l.accounts = l.gitAccounts
	}
	return l
}

// Fingerprint changes when the limits on a loaded bundle do.
func (l *Limits) Fingerprint() string { return identity([]any{l.gitAccounts, l.namespaceSelector}) }

// Authority identifies the accounts and the limits on namespaces under which a spec is deployed.
func Authority(spec *fleetv1.BundleSpec) string {
	accounts := sets.New[string]()
	for _, options := range allOptions(spec) {
		accounts.Insert(cmp.Or(options.ServiceAccount, spec.ServiceAccount))
	}
	return Digest(toJSON([]any{spec.ServiceAccount, sets.List(accounts), spec.TargetNamespace, spec.AllowedTargetNamespaceSelector}))
}

// AdmitGitRepo fills in the workspace's defaults, and says what it refuses.
func (l *Limits) AdmitGitRepo(spec *fleetv1.GitRepoSpec) error {
	spec.ServiceAccount = cmp.Or(spec.ServiceAccount, l.gitAccount)
	spec.ClientSecretName = cmp.Or(spec.ClientSecretName, l.gitSecret)
	faults := []error{
		l.admitAccount("spec.serviceAccount", spec.ServiceAccount, l.gitAccounts),
		allowedName("spec.clientSecretName", spec.ClientSecretName, l.gitSecrets),
		allowedName("spec.targetNamespace", spec.TargetNamespace, l.namespaces),
		allowedPattern("spec.repo", spec.Repo, l.gitRepos),
	}
	if spec.TargetNamespace == "" && (len(l.namespaces) > 0 || l.namespaceSelector != nil) {
		faults = append(faults, errors.New("spec.targetNamespace: a GitRepoRestriction requires it"))
	}
	return errors.Join(faults...)
}

// AdmitLoaded holds a bundle from Git to the limits on GitRepos, which its own file must not escape.
func (l *Limits) AdmitLoaded(spec *fleetv1.BundleSpec) error {
	spec.AllowedTargetNamespaceSelector = bothSelectors(spec.AllowedTargetNamespaceSelector, l.namespaceSelector)
	var faults []error
	for _, options := range allOptions(spec) {
		faults = append(faults, allowedName("serviceAccount", options.ServiceAccount, l.gitAccounts))
	}
	return errors.Join(faults...)
}

// AdmitHelmOp fills in the workspace's defaults, and says what it refuses.
func (l *Limits) AdmitHelmOp(spec *fleetv1.HelmOpSpec) error {
	spec.ServiceAccount = cmp.Or(spec.ServiceAccount, l.helmAccount)
	options := deref(spec.HelmOpOptions)
	options.SecretName = cmp.Or(spec.HelmSecretName, options.SecretName, l.helmSecret)
	options.InsecureSkipTLSVerify = options.InsecureSkipTLSVerify || spec.InsecureSkipTLSVerify
	spec.HelmOpOptions = &options
	return l.AdmitBundle(spec.BundleSpec.DeepCopy())
}

// AdmitBundle stops a bundle from creating namespaces if the workspace forbids that, and says what it refuses.
func (l *Limits) AdmitBundle(spec *fleetv1.BundleSpec) error {
	if l.requireAccount && !l.allowNamespaceCreation {
		spec.CreateNamespace = new(false)
	}
	faults := []error{l.admitAccount("spec.serviceAccount", spec.ServiceAccount, l.accounts)}
	for i := range spec.Targets {
		faults = append(faults, allowedName(fmt.Sprintf("spec.targets[%d].serviceAccount", i), spec.Targets[i].ServiceAccount, l.accounts))
	}
	if spec.HelmOpOptions != nil {
		faults = append(faults, allowedName("helmSecretName", spec.HelmOpOptions.SecretName, l.helmSecrets))
		for _, helm := range Charts(spec) {
			faults = append(faults, allowedPattern("helm.repo", helm.Repo, l.helmRepos), allowedPattern("helm.chart", helm.Chart, l.charts))
			if helm.Repo == "" && len(l.charts) == 0 {
				// An archive's address is then all that says where the chart comes from.
				faults = append(faults, allowedPattern("helm.chart", helm.Chart, l.helmRepos))
			}
		}
	}
	return errors.Join(faults...)
}

func (l *Limits) admitAccount(field, account string, allowed []string) error {
	if account == "" && l.requireAccount {
		return fmt.Errorf("%s: a Policy requires it", field)
	}
	return allowedName(field, account, allowed)
}

func allowedName(field, name string, allowed []string) error {
	if name == "" || len(allowed) == 0 || slices.Contains(allowed, name) {
		return nil
	}
	return fmt.Errorf("%s: %q is not allowed in this workspace, which allows %s", field, name, strings.Join(allowed, ", "))
}

func allowedPattern(field, value string, patterns []string) error {
	if value == "" || len(patterns) == 0 {
		return nil
	}
	for _, pattern := range patterns {
		matches, err := regexp.MatchString(pattern, value)
		if err != nil {
			return fmt.Errorf("%s: the workspace's limit is invalid: %w", field, err)
		}
		if matches {
			return nil
		}
	}
	// The value is left out, since a URL may hold a password.
	return fmt.Errorf("%s is not allowed in this workspace, which allows %s", field, strings.Join(patterns, ", "))
}

func anchored(patterns []string) []string {
	whole := make([]string, len(patterns))
	for i, pattern := range patterns {
		whole[i] = "^(?:" + pattern + ")$"
	}
	return whole
}
