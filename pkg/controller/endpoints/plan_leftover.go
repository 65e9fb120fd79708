package endpoints

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	// leaderAnnotation marks an Endpoints that an old program uses as a lock.
	leaderAnnotation = "control-plane.alpha.kubernetes.io/leader"
	// A restore or an apply may create an Endpoints before its Service.
	leftoverAge = time.Minute
)

// madeByController reports whether we or stock made an Endpoints. One that somebody made by hand is never deleted.
func madeByController(stored *endpoints) bool {
	_, isLock := stored.Annotations[leaderAnnotation]
	return stored.Labels[managedByLabel] == managedBy && !isLock
}

// decideLeftover plans for an Endpoints whose Service the cache lacks. The server deletes an Endpoints along with
// its Service, so this is one that was created again just as the Service went.
func decideLeftover(stored *endpoints, now time.Time) (p plan.Plan) {
	if oldEnough := stored.CreationTimestamp.Add(leftoverAge); now.Before(oldEnough) {
		p.Await(plan.Wait{What: "a Service of this name", Until: oldEnough})
		return p
	}
	write := plan.DeleteObject(stored).Unchanged().Because(rules.Unused, "its Service is gone")
	write.IfNone = &plan.Search{Kind: object.Service, Selector: labels.Everything(), Matches: func(service object.API) bool {
		return service.GetName() == stored.Name
	}}
	p.Add(write)
	return p
}
