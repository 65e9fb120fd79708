// Package revisiontest builds revisions for planner tests.
package revisiontest

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// ServerMinor is the version of the server that tests plan for.
const ServerMinor = 34

// Of returns owner's revision of the template with that image. The image is also its name and its hash.
func Of(owner metav1.Object, image string, number int64) *slim.Revision {
	made := &slim.Revision{
		ObjectMeta: plantest.Meta(image), Revision: number,
		Data: slim.NewBytes(revision.Encode(new(plantest.Template(image)), ServerMinor)),
	}
	made.Labels = rules.Merged(made.Labels, map[string]string{appsv1.ControllerRevisionHashLabelKey: image})
	made.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(owner)}
	return made
}

// Observed is a first pass's view of revisions.
func Observed(revisions ...*slim.Revision) revision.Observed {
	return revision.Observed{ChildrenAndOrphans: revisions, Named: plantest.Finder(revisions), ServerMinor: ServerMinor}
}
