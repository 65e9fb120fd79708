package manager

import (
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// identities are the clients through which one controller reaches the server. The built-in roles
// are cut to what stock does, so some of our requests need another role than the controller's own.
type identities struct {
	controller *Controller
	own        *apiclient.Client

	mu sync.Mutex
	// borrowed has a client for each ServiceAccount of Definition.Borrows that has been needed. Most controllers never need one.
	borrowed map[string]*apiclient.Client
}

func (i *identities) readerOf(kind object.Kind) (*apiclient.Client, error) {
	if kind == i.controller.ReadsAsManager {
		return i.controller.manager.client, nil
	}
	return i.writerOf(kind)
}

func (i *identities) writerOf(kind object.Kind) (*apiclient.Client, error) {
	account, borrows := i.controller.Borrows[kind]
	if !borrows {
		return i.own, nil
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if client := i.borrowed[account]; client != nil {
		return client, nil
	}
	config, err := i.controller.configAs(account)
	if err != nil {
		return nil, err
	}
	// The engine has already waited for the controller's own rate limit.
	unlimited, _, err := apiclient.SplitThrottle(config)
	if err != nil {
		return nil, err
	}
	client, err := apiclient.New(unlimited, i.controller.manager.caches.PodSelections()...)
	if err == nil {
		i.borrowed[account] = client
	}
	return client, err
}
