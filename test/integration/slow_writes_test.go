package integration

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestStatusThatSlowWritesPutOffStillArrives(t *testing.T) {
	s := harness.NewProxied(t)
	s.AddNodes(1)
	s.SetFate(simnode.LeaveAlone())
	s.Proxy.DelayWrites(60 * time.Millisecond)
	s.StartManager()
	d, job := harness.Deployment("web", 5), harness.Job("work", 5, 5)

	// No pod ever starts, so nothing but the time brings these statuses about.
	s.Create(d, job)

	s.Await(d, "five pods", func() bool { return d.Status.UpdatedReplicas == 5 })
	s.Await(job, "five pods", func() bool { return job.Status.Active == 5 })
	harness.Equal(t, "pods created", len(s.History().Created), 10)
}
