package serviceaccount

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

const accountName = "default"

// decide creates the default ServiceAccount. account is nil if there is none.
func decide(namespace, account *slim.Stub) (p plan.Plan) {
	if account == nil && !namespace.Deleting {
		p.Add(plan.CreateObject(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: accountName}}))
	}
	return p
}
