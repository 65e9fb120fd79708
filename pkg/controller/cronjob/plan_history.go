package cronjob

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

// trim deletes the Jobs with that ending which are beyond limit. No limit keeps all.
func (p *planner) trim(ending batchv1.JobConditionType, limit *int32) {
	if limit == nil {
		return
	}
	var kept []*batchv1.Job
	for _, job := range p.jobs {
		if ended := jobfacts.Ending(job); ended != nil && ended.Type == ending && job.DeletionTimestamp == nil {
			kept = append(kept, job)
		}
	}
	slices.SortFunc(kept, earliestStartedFirst)
	excess := max(0, len(kept)-max(0, int(*limit)))
	for _, job := range kept[:min(excess, plan.MaxWrites)] {
		p.plan.Add(deleteJob(job))
	}
}

func earliestStartedFirst(a, b *batchv1.Job) int {
	order := rules.FalseFirst(a.Status.StartTime == nil, b.Status.StartTime == nil)
	if a.Status.StartTime != nil && b.Status.StartTime != nil {
		order = a.Status.StartTime.Compare(b.Status.StartTime.Time)
	}
	return cmp.Or(order, cmp.Compare(a.Name, b.Name))
}

// deleteJob names the propagation, since the default for Jobs would leave the pods behind.
func deleteJob(job *batchv1.Job) plan.Write {
	return plan.DeleteObject(job).Propagate(metav1.DeletePropagationBackground).
		Announce(plan.Normal("SuccessfulDelete", "Deleted job %s", job.Name)).OrWarn("FailedDelete", "Error deleting job "+job.Name+": ")
}
