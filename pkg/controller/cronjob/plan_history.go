package cronjob

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

// trimHistory deletes the oldest Jobs that finished with that condition, so that limit remain. A nil limit keeps all.
func trimHistory(jobs []*batchv1.Job, ending batchv1.JobConditionType, limit *int32) (deletes []plan.Write) {
	if limit == nil {
		return nil
	}
	var history []*batchv1.Job
	for _, job := range jobs {
		if ended := jobfacts.Ending(job); ended != nil && ended.Type == ending && job.DeletionTimestamp == nil {
			history = append(history, job)
		}
	}
	slices.SortFunc(history, earliestStartedFirst)
	excess := max(0, len(history)-max(0, int(*limit)))
	for _, job := range history[:min(excess, plan.MaxWrites)] {
		deletes = append(deletes, deleteJob(job).Because(rules.HistoryLimit, fmt.Sprintf("the CronJob keeps only the latest %d of its %s Jobs", *limit, ending)))
	}
	return deletes
}

func earliestStartedFirst(a, b *batchv1.Job) int {
	order := rules.FalseFirst(a.Status.StartTime == nil, b.Status.StartTime == nil)
	if a.Status.StartTime != nil && b.Status.StartTime != nil {
		order = a.Status.StartTime.Compare(b.Status.StartTime.Time)
	}
	return cmp.Or(order, cmp.Compare(a.Name, b.Name))
}

// deleteJob asks for background propagation, since the default for Jobs would leave the pods behind.
func deleteJob(job *batchv1.Job) plan.Write {
	return plan.DeleteObject(job).Propagate(metav1.DeletePropagationBackground).
		Announce(plan.Normal("SuccessfulDelete", "Deleted job %s", job.Name)).OrWarn("FailedDelete", "Error deleting job "+job.Name+": ")
}
