// Package parts adds to a test cluster what every real cluster has, and what the manager leaves to others.
package parts

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts/credentials"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts/quota"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts/roles"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts/volumes"
)

// A Part is one such thing, by the name that users give it.
type Part string

// The parts. TaintEviction and HostNetwork are options of the simulated nodes.
const (
	Roles             Part = "roles"
	Quotas            Part = "quotas"
	RootCA            Part = "root-ca"
	Tokens            Part = "tokens"
	StorageClass      Part = "storage-class"
	PersistentVolumes Part = "persistent-volumes"
	TaintEviction     Part = "taint-eviction"
	SystemPods        Part = "system-pods"
	APIEndpoints      Part = "api-endpoints"
	HostNetwork       Part = "host-network"
)

// Set is some parts.
type Set = sets.Set[Part]

// All returns every part.
func All() Set {
	return sets.New(Roles, Quotas, RootCA, Tokens, StorageClass, PersistentVolumes, TaintEviction, SystemPods, APIEndpoints, HostNetwork)
}

// Names lists every part, for help and errors.
func Names() (names []string) {
	for _, part := range sets.List(All()) {
		names = append(names, string(part))
	}
	return names
}

// Select reads a list in which a name turns a part on, "-name" turns it off, and "all" stands for the rest.
func Select(list []string) (Set, error) {
	on, off := Set{}, Set{}
	for _, entry := range list {
		switch name, isOff := strings.CutPrefix(entry, "-"); {
		case entry == "all":
			on = All()
		case !All().Has(Part(name)):
			return nil, fmt.Errorf("unknown part %q: the parts are %s", entry, strings.Join(Names(), ", "))
		case isOff:
			off.Insert(Part(name))
		default:
			on.Insert(Part(name))
		}
	}
	return on.Difference(off), nil
}

// Controllers returns those of the parts that are planners. authority is the API server's certificate authority.
func Controllers(chosen Set, authority []byte) []catalog.Definition {
	const workers = 4
	all := []catalog.Definition{
		{Name: string(Roles), New: roles.New},
		{Name: string(Quotas), New: quota.New, Answerer: quota.ListObjects},
		{Name: string(RootCA), New: func(env reconcile.Env) []*reconcile.Loop { return credentials.NewRootCA(env, authority) }},
		{Name: string(Tokens), New: func(env reconcile.Env) []*reconcile.Loop { return credentials.NewTokens(env, authority) }, Answerer: credentials.IssueTokens},
		{Name: string(PersistentVolumes), New: volumes.New},
	}
	for i := range all {
		all[i].DefaultWorkers, all[i].EventSource = workers, "testcluster"
	}
	return slices.DeleteFunc(all, func(controller catalog.Definition) bool { return !chosen.Has(Part(controller.Name)) })
}
