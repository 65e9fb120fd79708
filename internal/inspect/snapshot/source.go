package snapshot

import (
	"context"
	"encoding/json"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	typedcoordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Source is a cluster. Except in Answer, it needs no right but to list. An empty namespace means all.
type Source interface {
	List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) error
	Events(ctx context.Context, namespace string, selector fields.Selector) ([]corev1.Event, error)
	// Exists reports whether there is such a ConfigMap or Secret, and reads nothing of its content.
	Exists(ctx context.Context, ref Reference) (bool, error)
	// Leases returns the leases in kube-system.
	Leases(ctx context.Context) ([]coordinationv1.Lease, error)
	ServerMinor(ctx context.Context) (int, error)
	// Answer reads a scale or a metric, for an autoscaler or a budget.
	Answer(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error)
}

type server struct {
	*apiclient.Client
	core         *typedcorev1.CoreV1Client
	coordination *typedcoordinationv1.CoordinationV1Client
	answer       ask.Answerer
}

// Connect returns the cluster that config points to.
func Connect(config *rest.Config) (Source, error) {
	config = rest.CopyConfig(config)
	// Requests go one after another, so a rate limit would only slow the pages of a long list.
	config.QPS = -1
	// The server warns that Endpoints are deprecated, which is not what the user has asked about.
	config.WarningHandlerWithContext = rest.NoWarnings{}
	// Pods are decoded whole, as an explanation quotes parts of their status that no controller reads.
	client, err := apiclient.New(config)
	if err != nil {
		return nil, err
	}
	core, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	coordination, err := typedcoordinationv1.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	answer, err := catalog.RemoteReads(config)
	return server{Client: client, core: core, coordination: coordination, answer: answer}, err
}

func (s server) Answer(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, apiclient.RequestTimeout)
	defer cancel()
	return s.answer(ctx, namespace, question)
}

func (s server) List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) error {
	_, err := s.Client.List(ctx, kind, namespace, options, each)
	return err
}

func (s server) Events(ctx context.Context, namespace string, selector fields.Selector) ([]corev1.Event, error) {
	events, err := s.core.Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	return events.Items, nil
}

// Exists asks for a table without objects. Even a Secret's metadata can hold its data, in the annotation that kubectl apply leaves.
func (s server) Exists(ctx context.Context, ref Reference) (bool, error) {
	body, err := s.core.RESTClient().Get().Namespace(ref.Namespace).Resource(ref.resource()).
		Param("fieldSelector", withField(metav1.ObjectNameField, ref.Name).FieldSelector).Param("includeObject", string(metav1.IncludeNone)).
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").Timeout(apiclient.RequestTimeout).DoRaw(ctx)
	if err != nil {
		return false, err
	}
	var table metav1.Table
	err = json.Unmarshal(body, &table)
	return len(table.Rows) > 0, err
}

func (s server) Leases(ctx context.Context) ([]coordinationv1.Lease, error) {
	leases, err := s.coordination.Leases(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return leases.Items, nil
}

func withField(field, value string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(field, value).String()}
}
