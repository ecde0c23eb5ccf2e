package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	maxMessageBytes = 2048
	namesShown      = 3
)

// SetCondition records a condition for the generation of obj. Its time moves only when its status does.
func SetCondition(conditions *[]metav1.Condition, obj metav1.Object, kind string, holds bool, reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: Message(message), ObservedGeneration: obj.GetGeneration(),
	})
}

// Message makes text fit a status: one line of bounded length.
func Message(text string) string {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\n", "; ")
	if len(text) > maxMessageBytes {
		text = text[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// Names lists the first few names in order and counts the rest: "a, b, c and 9 more".
func Names(names []string) string {
	sorted := slices.Sorted(slices.Values(names))
	if len(sorted) <= namesShown {
		return strings.Join(sorted, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(sorted[:namesShown], ", "), len(sorted)-namesShown)
}

// Describe names an object as messages do: "Secret site-1/pull-secret".
func Describe(kind string, obj metav1.Object) string {
	if obj.GetNamespace() == "" {
		return kind + " " + obj.GetName()
	}
	return kind + " " + obj.GetNamespace() + "/" + obj.GetName()
}
