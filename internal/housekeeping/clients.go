package housekeeping

import (
	"errors"

	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

// Clients are a controller's ways to the server.
type Clients struct {
	// Watching has the manager's identity, as not every controller's role may watch. The others have the controller's.
	Watching  metadata.Interface
	Metadata  metadata.Interface
	Core      corev1client.CoreV1Interface
	Discovery *discovery.DiscoveryClient
}

// Connect makes the clients for a term. It does not contact the server.
func Connect(term manager.Term) (Clients, error) {
	watching, acting := rest.CopyConfig(term.Watching), rest.CopyConfig(term.Acting)
	// To go through every resource is to touch the deprecated ones too.
	watching.WarningHandlerWithContext, acting.WarningHandlerWithContext = rest.NoWarnings{}, rest.NoWarnings{}
	acting.Timeout = apiclient.RequestTimeout

	var c Clients
	var errs [4]error
	c.Watching, errs[0] = metadata.NewForConfig(watching)
	c.Metadata, errs[1] = metadata.NewForConfig(acting)
	c.Core, errs[2] = corev1client.NewForConfig(acting)
	c.Discovery, errs[3] = discovery.NewDiscoveryClientForConfig(acting)
	return c, errors.Join(errs[:]...)
}
