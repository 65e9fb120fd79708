// Package catalog lists the controllers, for the binary and the libraries alike.
package catalog

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping/garbage"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping/namespace"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/daemonset"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/deployment"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/job"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/pvcprotection"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/replicaset"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/serviceaccount"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/statefulset"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/ttl"
)

// Workloads returns the controllers that replace stock's.
func Workloads() []Definition {
	// Rollouts make the Jobs of their checks, and label their canaries.
	forChecks := map[object.Kind]string{object.Job: "cronjob-controller", object.CronJob: "cronjob-controller"}
	return []Definition{
		{
			Name: "deployment-controller", Alias: "deployment", Owns: object.Deployment, New: deployment.New, InOptInNamespaces: true,
			ServiceAccount: "deployment-controller", EventSource: "deployment-controller",
			Borrows:     map[object.Kind]string{object.Job: "cronjob-controller", object.CronJob: "cronjob-controller", object.Pod: "replicaset-controller"},
			WorkersFlag: "concurrent-deployment-syncs", DefaultWorkers: 5,
		},
		{
			Name: "replicaset-controller", Alias: "replicaset", Owns: object.ReplicaSet, New: replicaset.New, InOptInNamespaces: true,
			ServiceAccount: "replicaset-controller", EventSource: "replicaset-controller",
			WorkersFlag: "concurrent-replicaset-syncs", DefaultWorkers: 5,
		},
		{
			Name: "replicationcontroller-controller", Alias: "replicationcontroller", Owns: object.ReplicationController, New: replicaset.NewForReplicationControllers,
			ServiceAccount: "replication-controller", EventSource: "replication-controller",
			WorkersFlag: "concurrent-rc-syncs", DefaultWorkers: 5,
		},
		{
			Name: "daemonset-controller", Alias: "daemonset", Owns: object.DaemonSet, New: daemonset.New, InOptInNamespaces: true,
			ServiceAccount: "daemon-set-controller", EventSource: "daemonset-controller", Borrows: forChecks,
			WorkersFlag: "concurrent-daemonset-syncs", DefaultWorkers: 2,
		},
		{
			Name: "statefulset-controller", Alias: "statefulset", Owns: object.StatefulSet, New: statefulset.New, InOptInNamespaces: true,
			ServiceAccount: "statefulset-controller", EventSource: "statefulset-controller", Borrows: forChecks,
			WorkersFlag: "concurrent-statefulset-syncs", DefaultWorkers: 5,
		},
		{
			Name: "job-controller", Alias: "job", Owns: object.Job, New: job.New,
			ServiceAccount: "job-controller", EventSource: "job-controller",
			WorkersFlag: "concurrent-job-syncs", DefaultWorkers: 5,
		},
		{
			Name: "cronjob-controller", Alias: "cronjob", Owns: object.CronJob, New: cronjob.New,
			ServiceAccount: "cronjob-controller", EventSource: "cronjob-controller",
			WorkersFlag: "concurrent-cron-job-syncs", DefaultWorkers: 5,
		},
		{
			Name: "ttl-after-finished-controller", Alias: "ttl-after-finished", New: ttl.New,
			ServiceAccount: "ttl-after-finished-controller", EventSource: "ttl-after-finished-controller",
			WorkersFlag: "concurrent-ttl-after-finished-syncs", DefaultWorkers: 5,
		},
	}
}

// ForOptInNamespaces returns the controllers that run in a namespace that has opted in. The others stay with stock.
func ForOptInNamespaces() []Definition {
	return slices.DeleteFunc(Workloads(), func(d Definition) bool { return !d.InOptInNamespaces })
}

// All returns every controller.
func All() []Definition { return slices.Concat(Workloads(), Optional(), Housekeeping()) }

// Housekeeping returns the controllers that only a cluster without stock needs.
func Housekeeping() []Definition {
	return []Definition{
		{
			Name: "garbage-collector-controller", Alias: "garbagecollector", NewRunner: garbage.New, Group: HousekeepingGroup,
			ServiceAccount: "generic-garbage-collector", WorkersFlag: "concurrent-gc-syncs", DefaultWorkers: 20,
		},
		{
			Name: "namespace-controller", Alias: "namespace", NewRunner: namespace.New, Group: HousekeepingGroup,
			ServiceAccount: "namespace-controller", WorkersFlag: "concurrent-namespace-syncs", DefaultWorkers: 10,
		},
		{
			Name: "serviceaccount-controller", Alias: "serviceaccount", New: serviceaccount.New, Group: HousekeepingGroup,
			ServiceAccount: "service-account-controller", EventSource: "serviceaccount-controller", ReadsAsManager: object.ServiceAccount, DefaultWorkers: 1,
		},
		{
			Name: "persistentvolumeclaim-protection-controller", Alias: "pvc-protection", New: pvcprotection.New, Group: HousekeepingGroup,
			ServiceAccount: "pvc-protection-controller", EventSource: "pvc-protection-controller", DefaultWorkers: 1,
		},
	}
}
