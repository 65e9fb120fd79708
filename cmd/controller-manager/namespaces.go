package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

const optInFlag = "opt-in-namespaces"

// applyOptIn makes the other flags fit --opt-in-namespaces, and refuses those that the shipped policies rule out.
func (o *options) applyOptIn(flags *pflag.FlagSet) error {
	if !o.optInNamespaces {
		return nil
	}
	var problems []error
	refuse := func(flag, why string) {
		problems = append(problems, fmt.Errorf("--%s cannot go with --%s: %s", flag, optInFlag, why))
	}
	if !slices.Equal(o.controllers, []string{"*"}) {
		refuse("controllers", "the policy keeps exactly four of stock's controllers out of a namespace, so we must run exactly those")
	}
	if o.serviceAccounts {
		refuse("use-service-account-credentials", "the policy refuses the writes of those service accounts")
	}
	const onlyOurLease = "the policy lets us write only the lease " + namespaces.Home + "/" + object.OurManager
	if o.election.ResourceName != object.OurManager {
		refuse("leader-elect-resource-name", onlyOurLease)
	}
	if flags.Changed("leader-elect-resource-namespace") && o.election.ResourceNamespace != namespaces.Home {
		refuse("leader-elect-resource-namespace", onlyOurLease)
	}

	o.election.ResourceNamespace, o.controllers = namespaces.Home, nil
	for _, controller := range catalog.ForOptInNamespaces() {
		o.controllers = append(o.controllers, controller.Name)
	}
	return errors.Join(problems...)
}

// optIn is what a process with --opt-in-namespaces has besides.
type optIn struct {
	gate     *namespaces.Gate
	follower *namespaces.Follower
}

// setUpOptIn gives the process a guard even with --stock-guard=false, which turns off only the write sign: the policies are always checked.
func (p *process) setUpOptIn(o *options, controllers []catalog.Definition) {
	logger := excerpt.Logger(klog.Background())
	p.guard = stock.NewGuard(logger, controllers, nil, legacyregistry.MustRegister)
	p.optIn = &optIn{
		gate:     namespaces.NewGate(p.client, p.guard),
		follower: namespaces.NewFollower(logger, p.client, p.guard, p.manager.WatchNamespace, legacyregistry.MustRegister),
	}
	if o.stockGuard {
		p.manager.Tap(p.optIn.follower.SawChange)
	}
}

// runOptIn stands for election only while the gate is open. So a live lease always means that the namespaces are being run,
// and a static pod that holds back for our lease is let go at once.
func (p *process) runOptIn(ctx, background context.Context) error {
	go p.optIn.gate.Run(background)
	go p.optIn.follower.Watch(background)
	go p.manager.Watch(background)

	lead := func(ctx context.Context, since time.Time) (writesMayLand bool) {
		var following sync.WaitGroup
		defer following.Wait()
		following.Go(func() { p.optIn.follower.Lead(ctx) })
		return p.lead(ctx, since)
	}
	// The gate holds all controllers back alike, so any one of them tells.
	return p.guard.UnlessHeldBack(ctx, p.manager.Controllers()[0].Name, func(ctx context.Context) error {
		if p.election == nil {
			lead(ctx, time.Now())
			return nil
		}
		return p.election.Run(ctx, lead)
	})
}
