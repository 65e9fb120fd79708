package cronjob

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// trimHistory deletes the oldest Jobs that have the condition ending, until only limit are left. A nil limit keeps all.
func trimHistory(jobs []*slim.Job, ending batchv1.JobConditionType, limit *int32) (deletes []plan.Write) {
	if limit == nil {
		return nil
	}
	var history []*slim.Job
	for _, job := range jobs {
		if ended := job.Ending(); ended != nil && ended.Type == ending && job.DeletionTimestamp == nil {
			history = append(history, job)
		}
	}
	slices.SortFunc(history, earliestStartedFirst)
	excess := max(0, len(history)-max(0, int(*limit)))
	for _, job := range history[:excess] {
		deletes = append(deletes, deleteJob(job).Because(rules.HistoryLimit, fmt.Sprintf("the CronJob keeps only the latest %d of its %s Jobs", *limit, ending)))
	}
	return deletes
}

func earliestStartedFirst(a, b *slim.Job) int {
	order := rules.FalseFirst(a.Status.StartTime == nil, b.Status.StartTime == nil)
	if a.Status.StartTime != nil && b.Status.StartTime != nil {
		order = a.Status.StartTime.Compare(b.Status.StartTime.Time)
	}
	return cmp.Or(order, cmp.Compare(a.Name, b.Name))
}

// deleteJob asks for background propagation, since the default for Jobs would leave the pods behind.
func deleteJob(job *slim.Job) plan.Write {
	return plan.DeleteObject(job).Propagate(metav1.DeletePropagationBackground).
		Announce(plan.Normal("SuccessfulDelete", "Deleted job %s", job.Name)).OrWarn("FailedDelete", "Error deleting job "+job.Name+": ")
}
