// Package claimprotection lets a deleted PersistentVolumeClaim go once no pod uses it.
package claimprotection

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

const (
	// Admission puts the finalizer on every new claim.
	finalizer = "kubernetes.io/pvc-protection"
	pageSize  = 500
)

// Run runs the controller for one term.
func Run(ctx context.Context, term manager.Term) error {
	clients, err := housekeeping.Connect(term)
	if err != nil {
		return err
	}
	logger, core := klog.FromContext(ctx), corev1.SchemeGroupVersion
	queue := housekeeping.NewQueue[cache.ObjectName]("pvcprotection")
	consider := func(_, claim *housekeeping.Object) {
		if claim != nil && awaitsRelease(claim) {
			queue.Add(cache.MetaObjectToName(claim))
		}
	}
	claims := housekeeping.NewWatcher(logger, clients.Watching, core.WithResource("persistentvolumeclaims"), consider)
	pods := housekeeping.NewWatcher(logger, clients.Watching, core.WithResource("pods"), func(old, next *housekeeping.Object) {
		if old != nil && (next == nil || hasStopped(next)) {
			for _, claim := range claims.In(old.Namespace) {
				consider(nil, claim)
			}
		}
	})
	queue.Work(ctx, term.Workers, func(ctx context.Context, name cache.ObjectName) error {
		return housekeeping.IgnoreNotFound(release(ctx, clients.Core, name))
	}, claims, pods)
	return nil
}

func release(ctx context.Context, core corev1client.CoreV1Interface, name cache.ObjectName) error {
	claims := core.PersistentVolumeClaims(name.Namespace)
	claim, err := claims.Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil || !awaitsRelease(claim) {
		return err
	}
	for page := (metav1.ListOptions{Limit: pageSize}); ; {
		pods, err := core.Pods(name.Namespace).List(ctx, page)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return uses(&pod, claim) }) {
			return housekeeping.ErrWaiting // The pod may go before our watch has shown it.
		}
		if page.Continue = pods.Continue; page.Continue == "" {
			break
		}
	}
	claim.Finalizers = slices.DeleteFunc(claim.Finalizers, func(f string) bool { return f == finalizer })
	_, err = claims.Update(ctx, claim, metav1.UpdateOptions{FieldManager: object.OurManager})
	return err
}

func awaitsRelease(claim metav1.Object) bool {
	return claim.GetDeletionTimestamp() != nil && slices.Contains(claim.GetFinalizers(), finalizer)
}

// uses leaves out a pod with no node, as none will start it on a deleted claim. One that has finished still counts.
func uses(pod *corev1.Pod, claim *corev1.PersistentVolumeClaim) bool {
	return pod.Spec.NodeName != "" && slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		if volume.Ephemeral != nil {
			// A pod that is deleted in the foreground waits for this claim, so the claim must not wait for the pod to go.
			return claim.Name == pod.Name+"-"+volume.Name && metav1.IsControlledBy(claim, pod) && !hasStopped(pod)
		}
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim.Name
	})
}

// hasStopped reports whether only finalizers keep the pod.
func hasStopped(pod metav1.Object) bool {
	grace := pod.GetDeletionGracePeriodSeconds()
	return pod.GetDeletionTimestamp() != nil && grace != nil && *grace == 0
}
