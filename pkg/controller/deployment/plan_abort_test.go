package deployment

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

func TestAbortOnFailure(t *testing.T) {
	on, failed := abortOnFailure("true"), timedOutOn("v2")
	// The current set has the Deployment's annotations already.
	seeing := func(d *appsv1.Deployment, old, current *slim.ReplicaSet) observed {
		current.Annotations = rules.Merged(current.Annotations, d.Annotations)
		return seeing(d, old, current)
	}
	stepCases{
		"the serving set is marked":          {seeing(web(10, on), rs(1, 8, 8), rs(2, 5, 0)), []string{"v1 annotations"}},
		"nothing before the deadline":        {seeing(web(10, on), rs(1, 8, 8, served), rs(2, 5, 0)), nil},
		"the failed set gives up its room":   {seeing(web(10, on, failed), rs(1, 8, 8, served), rs(2, 5, 0)), []string{"v2 replicas=0 (Abort)"}},
		"and the old one takes it":           {seeing(web(10, on, failed), rs(1, 8, 8, served), rs(2, 0, 0, failedAt("2"))), []string{"v1 replicas=10 (Abort)"}},
		"Recreate goes back too":             {seeing(web(3, on, failed, recreate), rs(1, 0, 0, served), rs(2, 0, 0, failedAt("2"))), []string{"v1 replicas=3 (Abort)"}},
		"not to a set that never served":     {seeing(web(3, on, failed, recreate), rs(1, 0, 0), rs(2, 3, 0, failedAt("2"))), nil},
		"another template's timeout":         {seeing(web(10, on, timedOutOn("v9")), rs(1, 8, 8, served), rs(2, 5, 0)), nil},
		"a finished rollout has no way back": {seeing(web(3, on), rs(1, 0, 0, served), rs(2, 3, 3)), []string{"v1 annotations"}},
		"a bad value is off":                 {seeing(web(10, abortOnFailure("yes"), failed), rs(1, 8, 8, served), rs(2, 5, 0)), nil},
	}.run(t)
}

func TestFailureMark(t *testing.T) {
	on, failed := abortOnFailure("true"), failedAt("2")
	copyOfMark := func(d *appsv1.Deployment) { d.Annotations[failedKey] = "2" }
	reused := func(set *slim.ReplicaSet) { set.Annotations[revisionKey] = "4" }
	during := func(d *appsv1.Deployment, options ...func(*slim.ReplicaSet)) observed {
		return seeing(d, rs(1, 8, 8, served), rs(2, 5, 0, options...))
	}
	const reworded, underWay = "No progress.", `ReplicaSet "v2" is progressing.`
	for name, tc := range map[string]struct {
		observed observed
		mark     string
		aborted  bool
	}{
		"stored with the timeout":              {during(web(10, on)).after(reasonProgressing, underWay), "2", false},
		"kept if that status write is lost":    {during(web(10, on), failed).after(reasonProgressing, underWay), "2", false},
		"not stored without the opt-in":        {during(web(10)).after(reasonProgressing, underWay), "", false},
		"it needs no message":                  {during(web(10, on), failed).after(reasonTimedOut, reworded), "2", true},
		"an abort of the last release gets it": {during(web(10, on)).after(reasonTimedOut, `ReplicaSet "v2" has timed out progressing.`), "2", true},
		"removed with the opt-in":              {during(web(10), failed).after(reasonTimedOut, failedOn("v2")), "", false},
		"removed when the template changes":    {seeing(web(10, on), rs(1, 8, 8, served), rs(3, 5, 0, failedAt("3"))).after(reasonTimedOut, failedOn("v3")), "", false},
		"void as the set is used again":        {seeing(web(10, on), rs(3, 8, 8), rs(2, 5, 0, failed)).after(reasonTimedOut, failedOn("v3")), "", false},
		"void under a later revision":          {during(web(10, on), failed, reused).after(reasonTimedOut, failedOn("v3")), "", false},
		"void once stock has finished":         {seeing(web(3, on), rs(1, 0, 0, served), rs(2, 3, 3, failed)).after(reasonComplete, finishedOn("v2")), "", false},
		"a copy on the Deployment is ignored":  {during(web(10, on, copyOfMark)).after(reasonTimedOut, reworded), "", false},
	} {
		t.Run(name, func(t *testing.T) {
			p, set := planFor(tc.observed), tc.observed.sets[1]
			mark := set.Annotations[failedKey]
			for _, write := range p.Writes {
				if write.Name != set.Name {
					continue
				}
				if value, written := write.Changes.Annotations[failedKey]; written {
					mark = value
				}
				if slices.Contains(write.Changes.RemoveAnnotations, failedKey) {
					mark = ""
				}
			}
			aborted := slices.ContainsFunc(p.Notices, func(e plan.Event) bool { return e.Reason == "RolloutAborted" })
			if mark != tc.mark || aborted != tc.aborted {
				t.Errorf("mark %q and aborted %t, want %q and %t", mark, aborted, tc.mark, tc.aborted)
			}
		})
	}
}
