package manager

import (
	"context"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// engineClient is the API server as the engine sees it. It reports every denial to access.
type engineClient struct {
	identities *identities
	access     *access
	count      func(plan.Write, error)
}

func (c engineClient) Send(ctx context.Context, namespace string, write plan.Write) (object.API, error) {
	request, err := requestFor(namespace, write)
	if err != nil {
		return nil, err
	}
	client, err := c.identities.writerOf(write.Kind)
	if err != nil {
		return nil, err
	}
	reply, err := client.Send(ctx, request)
	c.access.note(permission{write.Verb, write.Kind}, err)
	c.count(write, err)
	return reply, err
}

func (c engineClient) Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error) {
	client, err := c.identities.readerOf(kind)
	if err != nil {
		return nil, err
	}
	found, err := client.Find(ctx, kind, namespace, name)
	c.access.note(permission{plan.Read, kind}, err)
	return found, err
}

func (c engineClient) List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	client, err := c.identities.readerOf(kind)
	if err != nil {
		return "", err
	}
	version, err := client.List(ctx, kind, namespace, options, each)
	c.access.note(permission{plan.Read, kind}, err)
	return version, err
}

func requestFor(namespace string, write plan.Write) (request apiclient.Write, err error) {
	request = apiclient.Write{
		Method: methodOf(write.Verb), Kind: write.Kind, Resource: write.Resource,
		Namespace: namespace, Name: write.Name, Subresource: write.Subresource, Timeout: reconcile.WriteTimeout,
	}
	switch write.Verb {
	case plan.Create:
		request.Name, request.Body = "", write.Body
	case plan.Update:
		request.Body = write.Body
	case plan.UpdateStatus:
		request.Subresource, request.Body = "status", write.Body
	case plan.Patch:
		request.Patch, err = write.PatchBody()
	case plan.Delete:
		request.Body = write.DeleteOptions()
	default:
		err = fmt.Errorf("cannot send %s", write)
	}
	return request, err
}

func methodOf(verb plan.Verb) string {
	switch verb {
	case plan.Create:
		return http.MethodPost
	case plan.Update, plan.UpdateStatus:
		return http.MethodPut
	case plan.Patch:
		return http.MethodPatch
	case plan.Delete:
		return http.MethodDelete
	default:
		return http.MethodGet
	}
}
