package simcluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts/credentials"
)

const (
	// A lease that names no duration is taken to have kube-controller-manager's default.
	usualLeaseSeconds = 15
	// sampleSize limits the lists of nodes and leases. In a real cluster every node shows a sign, so a few are enough.
	sampleSize = 100
)

// CheckNotReal fails for a server that shows a sign of a real cluster, or does not let us look. There, simulated nodes
// would force delete pods, finish Jobs that never ran and bind claims to no volume. It writes nothing.
func CheckNotReal(ctx context.Context, config *rest.Config) error {
	ctx, cancel := context.WithTimeout(ctx, apiclient.RequestTimeout)
	defer cancel()
	client, err := kubernetes.NewForConfig(apiclient.CloseConnectionsWith(ctx, config))
	if err != nil {
		return err
	}
	for _, look := range []func(context.Context, kubernetes.Interface) (string, error){kubeletHeartbeat, liveLease, publishedRootCA} {
		switch sign, err := look(ctx, client); {
		case err != nil:
			return fmt.Errorf("cannot tell whether this is a real cluster: %w", err)
		case sign != "":
			return fmt.Errorf("this looks like a real cluster, whose pods would be harmed: %s", sign)
		}
	}
	return nil
}

// kubeletHeartbeat goes by the field manager, since the Nodes that a suite makes often have a fresh heartbeat too.
func kubeletHeartbeat(ctx context.Context, client kubernetes.Interface) (sign string, err error) {
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: sampleSize})
	if err != nil {
		return "", err
	}
	for _, node := range nodes.Items {
		if writtenBy(&node, "kubelet") {
			return "a kubelet reports on the Node " + node.Name, nil
		}
	}
	return "", nil
}

func liveLease(ctx context.Context, client kubernetes.Interface) (sign string, err error) {
	for namespace, selector := range map[string]string{metav1.NamespaceSystem: "metadata.name=" + stock.LeaseName, corev1.NamespaceNodeLease: ""} {
		leases, err := client.CoordinationV1().Leases(namespace).List(ctx, metav1.ListOptions{FieldSelector: selector, Limit: sampleSize})
		if err != nil {
			return "", err
		}
		for _, lease := range leases.Items {
			if IsLive(&lease) {
				return fmt.Sprintf("%s holds the live lease %s/%s", *lease.Spec.HolderIdentity, namespace, lease.Name), nil
			}
		}
	}
	return "", nil
}

// publishedRootCA detects a real cluster that has no node yet, and whose controller manager holds no lease. A test suite
// may create this ConfigMap itself, but only in its own namespaces. Our field manager is that of an earlier test cluster.
func publishedRootCA(ctx context.Context, client kubernetes.Interface) (sign string, err error) {
	published, err := client.CoreV1().ConfigMaps(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + credentials.RootCAName})
	if err != nil {
		return "", err
	}
	for _, configMap := range published.Items {
		isOfSystem := strings.HasPrefix(configMap.Namespace, "kube-") && !writtenBy(&configMap, object.OurManager)
		if isOfSystem || writtenBy(&configMap, object.StockManager) {
			return fmt.Sprintf("a controller manager has published the ConfigMap %s/%s", configMap.Namespace, credentials.RootCAName), nil
		}
	}
	return "", nil
}

func writtenBy(obj metav1.Object, manager string) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager })
}

// IsLive reports whether a lease has a holder, and has not run out by this machine's clock.
func IsLive(lease *coordinationv1.Lease) bool {
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, usualLeaseSeconds)) * time.Second
	renewed := lease.CreationTimestamp.Time
	if at := cmp.Or(lease.Spec.RenewTime, lease.Spec.AcquireTime); at != nil {
		renewed = at.Time
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "") != "" && time.Since(renewed) < duration
}
