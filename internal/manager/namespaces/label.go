// Package namespaces is the way of running in which a namespace opts in by a label, and stock runs all others unchanged.
// Two admission policies decide which manager may write where. This package checks that they are in force, and follows the label.
package namespaces

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// Label opts a namespace in.
	Label = object.AnnotationPrefix + "managed"
	// Home is the namespace of our Deployment and its lease.
	Home = object.OurManager
	// ourUser is the service account that the policies name.
	ourUser = "system:serviceaccount:" + Home + ":" + object.OurManager
)

func labelValues() []string { return []string{"true", "True", "TRUE"} }

// reserved namespaces never opt in, because stock must be able to bring back the network, DNS and us.
func reserved() []string { return []string{metav1.NamespaceSystem, Home} }

// OptedIn reports whether the policies give a namespace to us.
func OptedIn(namespace *corev1.Namespace) bool {
	return slices.Contains(labelValues(), namespace.Labels[Label]) && !slices.Contains(reserved(), namespace.Name)
}

// IsReserved reports whether a namespace can never opt in.
func IsReserved(name string) bool { return slices.Contains(reserved(), name) }

// Mistake says why a namespace's label has no effect, or is "". The value false is no mistake.
func Mistake(namespace *corev1.Namespace) string {
	value, labelled := namespace.Labels[Label]
	switch {
	case !labelled, OptedIn(namespace), strings.EqualFold(value, "false"):
		return ""
	case IsReserved(namespace.Name):
		return fmt.Sprintf("namespace %s cannot opt in, so its label %s has no effect", namespace.Name, Label)
	default:
		return fmt.Sprintf("the label %s of namespace %s is %q, and has no effect unless it is true", Label, namespace.Name, value)
	}
}
