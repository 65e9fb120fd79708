package housekeeping

import (
	"errors"

	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
)

// Clients are one controller's API clients.
type Clients struct {
	// Watching has the manager's identity, as not every controller's role may watch. The others have the controller's.
	Watching  metadata.Interface
	Metadata  metadata.Interface
	Core      corev1client.CoreV1Interface
	Discovery *discovery.DiscoveryClient
}

// Connect makes the clients. It does not contact the server.
func Connect(options RunOptions) (Clients, error) {
	watching, acting := rest.CopyConfig(options.Watching), rest.CopyConfig(options.Acting)
	// We list every resource, the deprecated ones too, so warnings about those are only noise.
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
