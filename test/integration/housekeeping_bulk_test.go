package integration

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestHousekeepingOfManyOwners(t *testing.T) {
	s := newHousekeepingScenario(t)
	harness.Equal(t, "dependents left by default", s.deleteManyJobs("orphaned", metav1.DeleteOptions{}), 100)
	foreground := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}
	harness.Equal(t, "dependents left in the foreground", s.deleteManyJobs("taken", foreground), 0)
}

// deleteManyJobs deletes 100 Jobs that have a dependent each, checks what that costs, and counts the dependents that stay.
func (s housekeepingScenario) deleteManyJobs(name string, options metav1.DeleteOptions) (left int) {
	dependents := map[string]bool{}
	for i := range 100 {
		job := harness.Job(fmt.Sprint(name, "-", i), 1, 1)
		s.Create(job)
		dependents[s.configMap(job.Name, blockingRef("batch/v1", "Job", job.Name, job.UID)).Name] = true
	}
	s.awaitCollector()
	before := len(s.Requests())

	s.Must(s.Client.BatchV1().Jobs(s.Namespace).DeleteCollection(s.Context(), options, metav1.ListOptions{}))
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
