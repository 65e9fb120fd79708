package promises_test

// This file uses what the user docs of the releases show of pkg, with the types that they gave it, so it stops
// compiling when any of that is removed or changed. Add to it at a release.

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/expectations"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

// Package controller. A pointer to a field is assignable only if the field has exactly that type.
var (
	_ func(context.Context, *rest.Config, controller.Options) error = controller.Run

	_ *[]string = &new(controller.Options).Controllers
	_ *int      = &new(controller.Options).Workers
)

type (
	object interface {
		GetName() string
		GetUID() types.UID
		GetResourceVersion() string
	}
	ledger = expectations.Ledger[object]
	lookUp = func(string) (object, bool)
)

// Package expectations. Object may neither lose a method nor gain one.
var (
	_ object              = expectations.Object(nil)
	_ expectations.Object = object(nil)

	_ func(*ledger, object)                               = (*ledger).Saw
	_ func(*ledger, string, types.UID, string)            = (*ledger).Gone
	_ func(*ledger, string, lookUp)                       = (*ledger).Settle
	_ func(*ledger, string, lookUp) (object, bool)        = (*ledger).Get
	_ func(*ledger, []object, func(object) bool) []object = (*ledger).Overlay
	_ func(*ledger) int                                   = (*ledger).Len
)

// Package testcluster.
var (
	_ func(context.Context, *rest.Config, testcluster.Options) (*testcluster.Cluster, error) = testcluster.Start

	_ func(*testcluster.Cluster, func(*corev1.Pod) testcluster.Fate) = (*testcluster.Cluster).SetFate
	_ func(*testcluster.Cluster)                                     = (*testcluster.Cluster).Stop

	_ *[]string                           = &new(testcluster.Options).Controllers
	_ *[]testcluster.Node                 = &new(testcluster.Options).Nodes
	_ *func(*corev1.Pod) testcluster.Fate = &new(testcluster.Options).Fate
	_ *logr.Logger                        = &new(testcluster.Options).Logger

	_ *string            = &new(testcluster.Node).Name
	_ *map[string]string = &new(testcluster.Node).Labels
	_ *[]corev1.Taint    = &new(testcluster.Node).Taints

	_ bool                         = testcluster.Fate{} == testcluster.Ready()
	_ func() testcluster.Fate      = testcluster.Ready
	_ func() testcluster.Fate      = testcluster.NeverReady
	_ func(int32) testcluster.Fate = testcluster.Exit
	_ func() testcluster.Fate      = testcluster.CrashLoop
	_ func() testcluster.Fate      = testcluster.ImagePullFailure
	_ func() testcluster.Fate      = testcluster.Unschedulable
	_ func() testcluster.Fate      = testcluster.Evicted
)

// Package testcluster: finer fates, failing nodes, and parts that can be left out.
var (
	_ func(*testcluster.Cluster, context.Context, string) string = (*testcluster.Cluster).Explain
	_ func(*testcluster.Cluster, context.Context, string) error  = (*testcluster.Cluster).FailNode
	_ func(*testcluster.Cluster, context.Context, string) error  = (*testcluster.Cluster).RestoreNode

	_ *bool = &new(testcluster.Options).Metrics
	_ *bool = &new(testcluster.Options).NoKubelets
	_ *bool = &new(testcluster.Options).NoScheduler
	_ *bool = &new(testcluster.Options).NoVolumes

	_ func() testcluster.Fate                                           = testcluster.Manual
	_ func(testcluster.Fate, time.Duration) testcluster.Fate            = testcluster.Fate.After
	_ func(testcluster.Fate, time.Duration) testcluster.Fate            = testcluster.Fate.StopsAfter
	_ func(testcluster.Fate, string) testcluster.Fate                   = testcluster.Fate.WithMessage
	_ func(testcluster.Fate, string) testcluster.Fate                   = testcluster.Fate.WithReason
	_ func(testcluster.Fate, corev1.ResourceList) testcluster.Fate      = testcluster.Fate.WithUsage
	_ func(testcluster.Fate, string, testcluster.Fate) testcluster.Fate = testcluster.Fate.WithContainer
)
