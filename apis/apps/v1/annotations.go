package v1

const prefix = "apps.open-cluster-management.io/"

// Annotations of a Channel.
const (
	// AnnotationReconcileRate is how often the source is polled: high, medium, low or off.
	// A Subscription may carry it too, with the value off.
	AnnotationReconcileRate = prefix + "reconcile-rate"
	// AnnotationWebhookEnabled, when "true", replaces polling with pushes to the hub's webhook.
	AnnotationWebhookEnabled = prefix + "webhook-enabled"
	// AnnotationWebhookSecret names the Secret whose key "secret" signs those pushes.
	AnnotationWebhookSecret = prefix + "webhook-secret"
)

// Annotations of a Subscription.
const (
	AnnotationGitPath      = prefix + "git-path"
	AnnotationGitBranch    = prefix + "git-branch"
	AnnotationGitHubPath   = prefix + "github-path"
	AnnotationGitHubBranch = prefix + "github-branch"
	AnnotationGitTag       = prefix + "git-tag"
	AnnotationGitCommit    = prefix + "git-desired-commit"
	AnnotationBucketPath   = prefix + "bucket-path"

	// AnnotationCurrentCommit is written by the hub.
	AnnotationCurrentCommit = prefix + "git-current-commit"
	// AnnotationManualRefresh has the source looked at whenever its value changes.
	AnnotationManualRefresh = prefix + "manual-refresh-time"
	// AnnotationReconcileOption is merge, replace or mergeAndOwn. An object's own value wins.
	AnnotationReconcileOption = prefix + "reconcile-option"
	// AnnotationClusterAdmin, when "true", is the mark of a subscription-admin.
	// Admission lets nobody else write a Subscription that carries it.
	AnnotationClusterAdmin = prefix + "cluster-admin"
	// AnnotationNamespaceScoped, when "true", moves an admin's objects into the Subscription's namespace too.
	AnnotationNamespaceScoped = prefix + "current-namespace-scoped"
	// AnnotationSkipHubValidation asks that spokes alone read the source, which Axle never does.
	AnnotationSkipHubValidation = prefix + "skip-hub-validation"
)

// Annotations of a deployed object.
const (
	// AnnotationDoNotDelete, when "true", lets the object outlive pruning and the Subscription.
	AnnotationDoNotDelete = prefix + "do-not-delete"
	// AnnotationHostingSubscription is NAMESPACE/NAME of the Subscription that delivered the object.
	AnnotationHostingSubscription = prefix + "hosting-subscription"
)

// Labels.
const (
	// LabelPause on a Subscription, when "true", stops changes from being delivered.
	LabelPause = "subscription-pause"
	// LabelHostingSubscription is NAMESPACE.NAME of the Subscription behind a work, report or hook.
	LabelHostingSubscription = prefix + "hosting-subscription"
	// LabelClusterReport marks the SubscriptionReport of a cluster.
	LabelClusterReport = prefix + "cluster"
)
