package deployment

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

func abortOnFailure(value string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		d.Annotations = map[string]string{optin.AbortOnFailure: value, revisionKey: "2"}
	}
}

func timedOutOn(set string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		d.Status.Conditions = []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentProgressing, Reason: reasonTimedOut, Message: `ReplicaSet "` + set + `"` + timedOutSuffix},
		}
	}
}

func TestAbortOnFailure(t *testing.T) {
	on, failed := abortOnFailure("true"), timedOutOn("v2")
	served := func(set *appsv1.ReplicaSet) { set.Annotations[servedKey] = "2" }
	// The current set has the Deployment's annotations already.
	seeing := func(d *appsv1.Deployment, old, current *appsv1.ReplicaSet) observed {
		current.Annotations = d.Annotations
		return seeing(d, old, current)
	}
	stepCases{
		"the serving set is marked":          {seeing(web(10, on), rs(1, 8, 8), rs(2, 5, 0)), []string{"v1 annotations"}},
		"nothing before the deadline":        {seeing(web(10, on), rs(1, 8, 8, served), rs(2, 5, 0)), nil},
		"the failed set gives up its room":   {seeing(web(10, on, failed), rs(1, 8, 8, served), rs(2, 5, 0)), []string{"v2 replicas=0"}},
		"and the old one takes it":           {seeing(web(10, on, failed), rs(1, 8, 8, served), rs(2, 0, 0)), []string{"v1 replicas=10"}},
		"Recreate goes back too":             {seeing(web(3, on, failed, recreate), rs(1, 0, 0, served), rs(2, 0, 0)), []string{"v1 replicas=3"}},
		"not to a set that never served":     {seeing(web(3, on, failed, recreate), rs(1, 0, 0), rs(2, 3, 0)), nil},
		"another template's timeout":         {seeing(web(10, on, timedOutOn("v9")), rs(1, 8, 8, served), rs(2, 5, 0)), nil},
		"a finished rollout has no way back": {seeing(web(3, on), rs(1, 0, 0, served), rs(2, 3, 3)), []string{"v1 annotations"}},
		"a bad value is off":                 {seeing(web(10, abortOnFailure("yes"), failed), rs(1, 8, 8, served), rs(2, 5, 0)), nil},
	}.run(t)
}
