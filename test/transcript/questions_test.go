package transcript

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// answer is a reconcile.Answerer. It prints the read, as that costs a request.
func (c client) answer(_ context.Context, namespace string, question plan.Question) (runtime.Object, error) {
	wanted, known := question.(rules.WholePod)
	if !known {
		return nil, fmt.Errorf("a story cannot answer a %T", question)
	}
	c.print("get Pod " + wanted.Name)
	pod := c.server.Get(object.Pod, namespace, wanted.Name)
	if pod == nil {
		return nil, apierrors.NewNotFound(corev1.Resource(object.Pod.Resource()), wanted.Name)
	}
	return copyOf(pod), nil
}

// atOnce stands in for the background, so that an answer is there for the next pass.
func atOnce(do func()) { do() }
