package main

// added lists the fields that the original of a kind lacks. A test compares it with the originals' CRDs.
var added = map[string][]string{
	"Bundle":            {"status.partitions[].summary.offline", "status.summary.offline"},
	"Cluster":           {"status.managedCluster", "status.summary.offline"},
	"ClusterGroup":      {"status.summary.offline"},
	"ClusterInstance":   {"status.manifestsRendered[].digest"},
	"GitRepo":           {"status.summary.offline"},
	"HelmOp":            {"status.summary.offline"},
	"IntegrationConfig": {"spec.vault.endpoint", "spec.vault.sso.accessorID"},
	"PlacementRule":     {"status.conditions"},
	"Quota":             {"spec.fleetLimit"},
	"Subscription": {
		"status.ansiblejobs.prehooks", "status.ansiblejobs.run", "status.ansiblejobs.runFor", "status.conditions",
		"status.knownHosts", "status.observedGeneration", "status.originalUID", "status.readFor", "status.revision",
	},
	"SubscriptionReport": {"results[].message", "results[].revision", "results[].state"},
	"Tenant": {
		"spec.hibernation", "spec.placementRef", "status.fleetShares", "status.namespaceCount", "status.observedGeneration",
		"status.quotaTotals", "status.quotaUse", "status.readyClusters", "status.sleeping",
	},
}
