package integration

import (
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestHousekeepingOfManyOwners(t *testing.T) {
	s := newHousekept(t)
	harness.Equal(t, "dependents left by default", s.deleteManyJobs("orphaned"), 100)
	harness.Equal(t, "dependents left in the foreground", s.deleteManyJobs("taken", client.PropagationPolicy(metav1.DeletePropagationForeground)), 0)
}

// deleteManyJobs deletes 100 Jobs that have a dependent each, checks what that costs, and counts the dependents that stay.
func (s housekept) deleteManyJobs(name string, options ...client.DeleteOption) (left int) {
	var jobs []*batchv1.Job
	dependents := map[string]bool{}
	for i := range 100 {
		job := harness.Job(fmt.Sprint(name, "-", i), 1, 1)
		s.Create(job)
		jobs = append(jobs, job)
		dependents[s.configMap(job.Name, blockingRef("batch/v1", "Job", job.Name, job.UID)).Name] = true
	}
	s.awaitCollector()
	before := len(s.Requests())

	for _, job := range jobs {
		s.Delete(job, options...)
	}
	s.Eventually("the Jobs to go", func() bool { return len(s.Jobs()) == 0 })

	requests := len(s.Requests()) - before
	s.t.Logf("%s: %d requests", name, requests)
	if requests > 1000 {
		s.t.Errorf("%s: %d requests, want at most 1,000", name, requests)
	}
	s.awaitCollector()
	var all corev1.ConfigMapList
	s.List(&all)
	for _, stayed := range all.Items {
		if dependents[stayed.Name] {
			harness.Equal(s.t, "owners of "+stayed.Name, stayed.OwnerReferences, nil)
			left++
		}
	}
	return left
}
