package installer

import (
	"context"
	"slices"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/axlefleet/axle/pkg/kube"
)

// stage is how far an installation is, as Hive's four ClusterInstall conditions tell it.
type stage struct {
	reason, message                             string
	requirementsMet, completed, failed, stopped bool
}

var (
	waiting    = stage{reason: "InstallationNotStarted"}
	installing = stage{reason: "InstallationInProgress", message: "the installation is in progress", requirementsMet: true}
	completed  = stage{reason: "InstallationCompleted", message: "the installation has completed", requirementsMet: true, completed: true, stopped: true}
	failed     = stage{reason: "InstallationFailed", requirementsMet: true, failed: true, stopped: true}
)

func (s stage) because(message string) stage {
	s.message = message
	return s
}

func (i *installer) report(ctx context.Context, deployment *hivev1.ClusterDeployment, s stage) error {
	return kube.UpdateStatus(ctx, i.client, deployment, func() {
		s.set(deployment, hivev1.ClusterInstallRequirementsMetClusterDeploymentCondition, s.requirementsMet)
		s.set(deployment, hivev1.ClusterInstallCompletedClusterDeploymentCondition, s.completed)
		s.set(deployment, hivev1.ClusterInstallFailedClusterDeploymentCondition, s.failed)
		s.set(deployment, hivev1.ClusterInstallStoppedClusterDeploymentCondition, s.stopped)
	})
}

func (s stage) set(deployment *hivev1.ClusterDeployment, kind hivev1.ClusterDeploymentConditionType, holds bool) {
	now := metav1.Now()
	wanted := hivev1.ClusterDeploymentCondition{
		Type: kind, Status: corev1.ConditionFalse, Reason: s.reason, Message: kube.Message("Simulated: " + s.message),
		LastProbeTime: now, LastTransitionTime: now,
	}
	if holds {
		wanted.Status = corev1.ConditionTrue
	}
	conditions := &deployment.Status.Conditions
	switch at := slices.IndexFunc(*conditions, func(c hivev1.ClusterDeploymentCondition) bool { return c.Type == kind }); {
	case at < 0:
		*conditions = append(*conditions, wanted)
	case (*conditions)[at].Status != wanted.Status || (*conditions)[at].Message != wanted.Message:
		(*conditions)[at] = wanted
	}
}

func hasFailed(deployment *hivev1.ClusterDeployment) bool {
	return slices.ContainsFunc(deployment.Status.Conditions, func(c hivev1.ClusterDeploymentCondition) bool {
		return c.Type == hivev1.ClusterInstallFailedClusterDeploymentCondition && c.Status == corev1.ConditionTrue
	})
}
