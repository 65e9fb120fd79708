package simulation

import (
	"bytes"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// restore brings the workload back from a backup that has no status, while the manager is down.
// At times every object comes back under a new UID. Pods keep running either way.
func (r *rolloutWorld) restore() {
	r.manager.stop()
	anew := r.chance(0.5)
	r.note("USER restores the workload, under new UIDs: %t", anew)
	change(r.world, r.get(), func(obj object.API) { apimodel.Field(obj, "Status").SetZero() })
	if anew {
		r.limits = nil
		uids := map[types.UID]types.UID{}
		for _, kind := range []object.Kind{r.kind, r.revisionKind(), object.Pod} {
			for _, old := range slices.Clone(r.server.Objects[kind]) {
				uids[old.GetUID()] = r.recreate(old, uids)
			}
		}
	}
	r.history.disturbed = true
	r.restart()
}

// recreate deletes an object, creates a copy and returns its UID. uids maps the old UIDs of the owners to their new ones.
func (r *rolloutWorld) recreate(old object.API, uids map[types.UID]types.UID) types.UID {
	r.server.Remove(old, true)
	if old.GetDeletionTimestamp() != nil {
		return ""
	}
	next := apimodel.Clone(old)
	for i, owner := range next.GetOwnerReferences() {
		next.GetOwnerReferences()[i].UID = uids[owner.UID]
	}
	change(r.world, r.server.Create(next), func(obj object.API) {
		// The model derives a DaemonSet's template generation from the generation, and pods are labelled with that.
		obj.SetGeneration(old.GetGeneration())
		obj.SetAnnotations(maps.Clone(old.GetAnnotations()))
		switch obj := obj.(type) {
		case *corev1.Pod:
			obj.Status = *old.(*corev1.Pod).Status.DeepCopy()
		case *appsv1.ReplicaSet:
			obj.Status = appsv1.ReplicaSetStatus{}
		}
	})
	return next.GetUID()
}

// addTwinRevision stages an upgrade: Kubernetes 1.33 wrote the DaemonSet's only revision, and stock 1.34 has added the same template in its own encoding.
func (r *rolloutWorld) addTwinRevision() {
	r.manager.stop()
	r.note("stock 1.34 adds a twin of the revision")
	first := r.storedRevisions()[0].(*appsv1.ControllerRevision)
	twin := apimodel.Clone(first)
	twin.Name, twin.Revision, twin.Labels[appsv1.ControllerRevisionHashLabelKey] = r.name+"-twin", first.Revision+1, "twin"
	setAnnotation(twin, optin.Progress, "")
	setAnnotation(twin, optin.TemplateDigest, "")
	change(r.world, first, func(old *appsv1.ControllerRevision) {
		old.Data.Raw = bytes.Replace(old.Data.Raw, []byte(`"metadata":{`), []byte(`"metadata":{"creationTimestamp":null,`), 1)
		old.Annotations = maps.Clone(twin.Annotations)
	})
	r.server.Create(twin)
	r.restart()
	r.runFor(5 * time.Second)
}
