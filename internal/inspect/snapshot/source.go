package snapshot

import (
	"context"
	"encoding/json"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
)

// Source is a cluster. Except in Answer and Find, it needs no right but to list. An empty namespace means all.
type Source interface {
	List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) error
	// Find returns nil if there is no such object.
	Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error)
	Events(ctx context.Context, namespace string, selector fields.Selector) ([]corev1.Event, error)
	// Exists reports whether there is such a ConfigMap or Secret, and reads nothing of its content.
	Exists(ctx context.Context, ref Reference) (bool, error)
	// Policies returns our admission policies and their bindings.
	Policies(ctx context.Context) (namespaces.Policies, error)
	Leases(ctx context.Context, namespace string) ([]coordinationv1.Lease, error)
	ServerMinor(ctx context.Context) (int, error)
	// Answer reads a scale or a metric, for an autoscaler or a budget.
	Answer(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error)
}

type server struct {
	*apiclient.Client
	typed  kubernetes.Interface
	answer ask.Answerer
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
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	answer, err := catalog.RemoteReads(config)
	return server{Client: client, typed: typed, answer: answer}, err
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
	events, err := s.typed.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	return events.Items, nil
}

// Exists asks for a table without objects. Even a Secret's metadata can hold its data, in the annotation that kubectl apply leaves.
func (s server) Exists(ctx context.Context, ref Reference) (bool, error) {
	body, err := s.typed.CoreV1().RESTClient().Get().Namespace(ref.Namespace).Resource(ref.resource()).
		Param("fieldSelector", withField(metav1.ObjectNameField, ref.Name).FieldSelector).Param("includeObject", string(metav1.IncludeNone)).
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").Timeout(apiclient.RequestTimeout).DoRaw(ctx)
	if err != nil {
		return false, err
	}
	var table metav1.Table
	err = json.Unmarshal(body, &table)
	return len(table.Rows) > 0, err
}

func (s server) Leases(ctx context.Context, namespace string) ([]coordinationv1.Lease, error) {
	leases, err := s.typed.CoordinationV1().Leases(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return leases.Items, nil
}

// Policies finds none on a server that is too old to have any.
func (s server) Policies(ctx context.Context) (namespaces.Policies, error) {
	found, admission := namespaces.NoPolicies(), s.typed.AdmissionregistrationV1()
	for _, name := range namespaces.PolicyNames() {
		policies, err := admission.ValidatingAdmissionPolicies().List(ctx, withField(metav1.ObjectNameField, name))
		if apierrors.IsNotFound(err) {
			return found, nil
		} else if err != nil {
			return found, err
		}
		bindings, err := admission.ValidatingAdmissionPolicyBindings().List(ctx, withField(metav1.ObjectNameField, name))
		if err != nil {
			return found, err
		}
		if len(policies.Items) > 0 {
			found.Policies[name] = &policies.Items[0]
		}
		if len(bindings.Items) > 0 {
			found.Bindings[name] = &bindings.Items[0]
		}
	}
	return found, nil
}

func withField(field, value string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(field, value).String()}
}
