package testcluster_test

import (
	"context"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

func TestStartRefusesOnlyARealCluster(t *testing.T) {
	lease := func(namespace, name string, seconds int32) client.Object {
		return &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("host"), LeaseDurationSeconds: &seconds, RenewTime: new(metav1.NowMicro())},
		}
	}
	node := func() client.Object {
		ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: metav1.Now()}
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "worker", Labels: map[string]string{corev1.LabelHostname: "worker"}}, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{ready}}}
	}
	rootCA := func(namespace string) client.Object {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "kube-root-ca.crt"}, Data: map[string]string{"ca.crt": "..."}}
	}
	for name, tc := range map[string]struct {
		object       client.Object
		writer, want string
	}{
		"stock's lease":                {lease(metav1.NamespaceSystem, "kube-controller-manager", 3600), "k3s", "live lease kube-system/kube-controller-manager"},
		"a kubelet's lease":            {lease(corev1.NamespaceNodeLease, "worker", 3600), "k3s", "live lease kube-node-lease/worker"},
		"a kubelet's heartbeat":        {node(), "kubelet", "a kubelet reports on the Node worker"},
		"a root CA, by any name":       {rootCA(metav1.NamespaceSystem), "k3s", "kube-system/kube-root-ca.crt"},
		"a root CA by stock, anywhere": {rootCA(metav1.NamespaceDefault), "kube-controller-manager", "default/kube-root-ca.crt"},
		"a suite's node":               {node(), "suite.test", ""},
		"a suite's root CA":            {rootCA(metav1.NamespaceDefault), "suite.test", ""},
		"an operator's lease":          {lease(metav1.NamespaceSystem, "operator", 3600), "suite.test", ""},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, k8s.Create(t.Context(), tc.object, client.FieldOwner(tc.writer)))
			t.Cleanup(func() { must(t, k8s.Delete(context.Background(), tc.object)) })
			cluster, err := testcluster.Start(t.Context(), config, testcluster.Options{})
			if err == nil {
				cluster.Stop()
			}
			if refused := err != nil; refused != (tc.want != "") || (refused && !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("got the error %v, want %q", err, tc.want)
			}
		})
	}
}
