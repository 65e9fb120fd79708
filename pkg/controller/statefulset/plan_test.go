package statefulset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

type edit = func(*appsv1.StatefulSet)

// newSet is on its way from revision v1 to v2.
func newSet(replicas int32, edits ...edit) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		ObjectMeta: plantest.Meta("web"),
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, Selector: plantest.Selector(), Template: plantest.Template("v2"), MinReadySeconds: 10,
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
				Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{},
			},
		},
		Status: appsv1.StatefulSetStatus{CurrentRevision: "v1"},
	}
	for _, change := range edits {
		change(set)
	}
	return set
}

func parallel(set *appsv1.StatefulSet) { set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement }
func deleting(set *appsv1.StatefulSet) { set.DeletionTimestamp = new(plantest.Ago(0)) }

func unsticking(set *appsv1.StatefulSet) {
	set.Annotations = map[string]string{optin.ReplaceStuckPods: "true"}
}

func from(start int32) edit {
	return func(set *appsv1.StatefulSet) { set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: start} }
}

func partition(n int32) edit {
	return func(set *appsv1.StatefulSet) { set.Spec.UpdateStrategy.RollingUpdate.Partition = &n }
}

func maxUnavailable(value string) edit {
	return func(set *appsv1.StatefulSet) {
		set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable = new(intstr.Parse(value))
	}
}

func strategy(name appsv1.StatefulSetUpdateStrategyType) edit {
	return func(set *appsv1.StatefulSet) { set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: name} }
}

// observe builds web-0, web-1 and so on from one word each: the pod's revision, then traits after commas. "_" is no pod.
func observe(set *appsv1.StatefulSet, pods string, claims ...*corev1.PersistentVolumeClaim) observed {
	traits := map[string]plantest.PodOption{
		"unready": plantest.Unready, "warming": plantest.ReadyFor(time.Second), "deleting": plantest.Deleting,
		"pending": plantest.In(corev1.PodPending), "failed": plantest.In(corev1.PodFailed), "succeeded": plantest.In(corev1.PodSucceeded),
		"young":    plantest.Aged(0),
		"nameless": plantest.Labelled(appsv1.StatefulSetPodNameLabel, ""),
		"padded":   func(pod *corev1.Pod) { pod.Name = strings.Replace(pod.Name, "-", "-0", 1) },
		"orphan":   func(pod *corev1.Pod) { pod.OwnerReferences = nil },
		"foreign":  func(pod *corev1.Pod) { pod.OwnerReferences[0].UID = "other" },
	}
	selector, _ := rules.Selector(set.Spec.Selector)
	o := observed{
		set: set, selector: selector, claimNamed: plantest.Finder(claims),
		ownedClaims: slices.DeleteFunc(slices.Clone(claims), func(claim *corev1.PersistentVolumeClaim) bool { return object.OwnerOf(claim).UID != set.UID }),
		revisions:   revisiontest.Observed(revisiontest.Of(set, "v1", 1), revisiontest.Of(set, "v2", 2)),
	}
	for ordinal, word := range strings.Fields(pods) {
		name, parts := fmt.Sprint("web-", ordinal), strings.Split(word, ",")
		options := []plantest.PodOption{plantest.Labelled(appsv1.StatefulSetRevisionLabel, parts[0]), plantest.Labelled(appsv1.StatefulSetPodNameLabel, name)}
		for _, trait := range parts[1:] {
			options = append(options, traits[trait])
		}
		if word != "_" {
			o.pods = append(o.pods, plantest.Pod(set, name, options...))
		}
	}
	o.podNamed = plantest.Finder(o.pods)
	return o
}

// brief writes the creation of a pod as +ordinal:image, and a deletion as -ordinal.
func brief(p plan.Plan) string {
	lines := plantest.Writes(p)
	for i, write := range p.Writes {
		if pod, ok := write.Body.(*corev1.Pod); ok {
			lines[i] += ":" + pod.Spec.Containers[0].Image
		}
	}
	return strings.NewReplacer("create Pod web-", "+", "delete Pod web-", "-", "PersistentVolumeClaim ", "").Replace(strings.Join(lines, " "))
}

func TestPods(t *testing.T) {
	for _, test := range []struct {
		name       string
		set        *appsv1.StatefulSet
		pods, want string
	}{
		{"the lowest missing pod first", newSet(3), "v2 _ _", "+1:v2"},
		{"after the one before is ready", newSet(2), "v2,unready", ""},
		{"and available", newSet(2), "v2,warming", ""},
		{"a terminating pod is waited for", newSet(2), "v2,deleting", ""},
		{"a failed pod goes", newSet(2), "v2,failed v2,failed", "-0"},
		{"and a succeeded one", newSet(1), "v2,succeeded", "-0"},
		{"filling comes before shrinking", newSet(1), "_ v2", "+0:v2"},
		{"shrinking comes before updating", newSet(1), "v1 v1 v1", "-2"},
		{"one surplus pod at a time", newSet(1), "v2 v2 v2,deleting", ""},
		{"an unready surplus pod goes if it is the lowest", newSet(1), "v2 v2 v2,unready", "-2"},
		{"and not otherwise", newSet(1), "v2 v2,unready v2,unready", ""},
		{"failed surplus pods do not wait for each other", newSet(1), "v2 v2,failed v2,failed", "-2"},
		{"a stuck pod blocks its own cure", newSet(2), "v2 v1,unready", ""},
		{"unless replace-stuck-pods is on", newSet(3, unsticking), "v2 v1,unready v1,unready", "-1"},
		{"which takes one at a time", newSet(3, unsticking), "v2 v1,unready v1,deleting", ""},
		{"and does not spread a template that is failing", newSet(2, unsticking), "v1,unready v2,unready", ""},
		{"and spares the present revision", newSet(2, unsticking), "v2,unready v1", ""},
		{"and pods below the partition", newSet(2, unsticking, partition(1)), "v1,unready v1", ""},
		{"pods below the start are surplus", newSet(1, from(1)), "v2 v2", "-0"},
		{"ordinals go beyond 32 bits", newSet(2, from(math.MaxInt32), parallel), "", "+2147483647:v2 +2147483648:v2"},
		{"Parallel waits for nothing", newSet(4, parallel), "v2,unready _ v2,failed _ v2 v2,unready", "-5 -4 -2 +1:v2 +3:v2"},
		{"a stranger keeps its name", newSet(2, parallel), "v2,foreign", "+1:v2"},
		{"a padded ordinal is no member", newSet(1), "v2,padded", "patch Pod web-00: release +0:v2"},
		{"adoption comes first", newSet(2, parallel), "v2,orphan", "patch Pod web-0: adopt"},
		{"labels are repaired", newSet(1), "v2,nameless", "patch Pod web-0: apps.kubernetes.io/pod-index=0 statefulset.kubernetes.io/pod-name=web-0"},
		{"a set being deleted does nothing", newSet(2, deleting), "v1", ""},

		{"the highest outdated pod first", newSet(3), "v1 v1 v2", "-1"},
		{"a broken pod blocks its own fix", newSet(2), "v1 v1,unready", ""},
		{"but not under Parallel", newSet(2, parallel), "v1,unready v1,unready", "-1"},
		{"which waits for updated pods", newSet(2, parallel), "v1 v2,warming", ""},
		{"and for terminating ones", newSet(2, parallel), "v1 v1,deleting", ""},
		{"and for missing ones", newSet(3, parallel), "v1 _ v2", "+1:v2"},
		{"even lower ones, whose create may be refused", newSet(3, parallel), "_ v1 v1", "+0:v2"},
		{"or whose name is taken", newSet(3, parallel), "v1,foreign v1 v1", ""},
		{"and deletes a dead pod once", newSet(1, parallel), "v1,failed", "-0"},
		{"the partition counts from the start", newSet(2, from(1), partition(1)), "_ v1 v2", ""},
		{"below it pods keep their revision", newSet(2, from(1), partition(1), parallel), "", "+1:v1 +2:v2"},
		{"with no block, a pod deleted for the update gets it", newSet(3, strategy("RollingUpdate")), "v1 v1 _", "+2:v2"},
		{"and one lost lower down does not", newSet(3, strategy("RollingUpdate")), "_ v1 v2", "+0:v1"},
		{"maxUnavailable rounds down", newSet(5, maxUnavailable("50%")), "v1 v1 v1 v1 v1", "-4 -3"},
		{"to no less than one", newSet(2, maxUnavailable("1%")), "v1 v1", "-1"},
		{"and stops at the partition", newSet(3, maxUnavailable("3"), partition(2)), "v1 v1 v1", "-2"},
		{"an ordered batch waits for all", newSet(3, maxUnavailable("2")), "v1 v1 v2,unready", ""},
		{"a parallel one counts those that are down", newSet(4, maxUnavailable("2"), parallel), "v2,unready v1 v1 v1", "-3"},
		{"spends nothing while a pod is missing", newSet(4, maxUnavailable("3"), parallel), "_ v1,warming v1 v1", "+0:v2"},
		{"and replaces broken pods for free", newSet(3, maxUnavailable("1"), parallel), "v1,unready v1,unready v1", "-1 -0"},
		{"OnDelete deletes nothing", newSet(2, strategy("OnDelete")), "v1 v1", ""},
		{"and makes updated pods", newSet(2, strategy("OnDelete")), "_ v1", "+0:v2"},
		{"an unknown strategy updates nothing", newSet(1, strategy("Sideways")), "v1", ""},
		{"Recreate deletes all at once", newSet(3, strategy("Recreate")), "v1,unready _ v1 v1", "-0 -2 -3"},
		{"waits until they are gone", newSet(2, strategy("Recreate"), parallel), "_ v1,deleting", ""},
		{"and starts again", newSet(2, strategy("Recreate")), "", "+0:v2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if p, _ := decide(observe(test.set, test.pods), plantest.Now()); brief(p) != test.want {
				t.Errorf("got %q, want %q", brief(p), test.want)
			}
		})
	}
}

func TestMissingBudgetIsOneFrom137(t *testing.T) {
	noBlock := strategy("RollingUpdate")
	for _, test := range []struct {
		name       string
		minor      int
		set        *appsv1.StatefulSet
		pods, want string
	}{
		{"before, only higher ordinals count", 36, newSet(3, parallel, noBlock), "v1,unready v1 v1", "-2"},
		{"no serving pod goes", 37, newSet(3, parallel, noBlock), "v1,unready v1 v1", "-0"},
		{"the one that went comes back updated, or it would go again", 37, newSet(3, parallel, noBlock), "_ v1 v1", "+0:v2"},
		{"and uses up the budget", 37, newSet(3, parallel, noBlock), "v2,unready v1 v1", ""},
		{"as one below the partition does", 38, newSet(3, parallel, partition(1)), "v1,unready v1 v1", ""},
		{"a healthy set rolls one pod", 37, newSet(3, parallel, noBlock), "v1 v1 v1", "-2"},
		{"a stored budget stands", 37, newSet(3, parallel, maxUnavailable("2")), "v1 v1 v1", "-2 -1"},
		{"OrderedReady keeps a lost pod's revision", 37, newSet(3, noBlock), "_ v1 v2", "+0:v1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			o := observe(test.set, test.pods)
			o.revisions.ServerMinor = test.minor
			if p, _ := decide(o, plantest.Now()); brief(p) != test.want {
				t.Errorf("got %q, want %q", brief(p), test.want)
			}
		})
	}
}

func TestPassIsBounded(t *testing.T) {
	p, _ := decide(observe(newSet(math.MaxInt32, parallel, retention("Retain/Delete")), "v1,failed"), plantest.Now())
	if len(p.Writes) != plan.MaxWrites+1 {
		t.Errorf("got %d writes, want %d creates and a delete", len(p.Writes), plan.MaxWrites)
	}
}

func TestCorruptCurrentRevisionMakesNoPodBelowPartition(t *testing.T) {
	o := observe(newSet(2, parallel, partition(1)), "")
	o.revisions.ChildrenAndOrphans[0].Data.Raw = []byte("{}")
	if p, _ := decide(o, plantest.Now()); brief(p) != "+1:v2" || len(p.Notices) != 1 {
		t.Errorf("got %q and notices %v, want only web-1 and a warning", brief(p), p.Notices)
	}
}

func TestRejectedPodsCoolDown(t *testing.T) {
	o := observe(newSet(1), "v2,failed,young")
	p, last := decide(o, plantest.Now())
	if brief(p) != "-0" {
		t.Errorf("got %q for the first, want its deletion at once", brief(p))
	}
	second := *o.pods[0]
	second.UID = "second"
	o.pods, o.cooldown = []*slim.Pod{&second}, last.cooldown
	if p, last = decide(o, plantest.Now()); brief(p) != "" || len(p.Notices) != 1 {
		t.Errorf("got %q and notices %v for the second, want only a warning", brief(p), p.Notices)
	}
	o.cooldown = last.cooldown
	if p, _ = decide(o, p.WakeAt); brief(p) != "-0" {
		t.Errorf("got %q after the delay, want the deletion", brief(p))
	}
}
