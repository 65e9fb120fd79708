package quota

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

const (
	// listInterval is how often the objects that no store has are counted.
	listInterval = time.Second
	// settleTime is long enough for an object that admission has booked to be counted.
	settleTime = 2 * time.Second
)

type input struct {
	quota    *corev1.ResourceQuota
	pods     []*corev1.Pod
	services []*corev1.Service
	claims   []*corev1.PersistentVolumeClaim
	// numbers has the ConfigMaps and the Secrets.
	numbers  map[corev1.ResourceName]int
	feedback plan.Feedback
	now      time.Time
}

type memory struct {
	// counted is what the previous pass found in use.
	counted corev1.ResourceList
	// booked is the status.used that it saw, and bookings are the rises of that which have not settled.
	booked   corev1.ResourceList
	bookings []booking
	// round counts the rounds of lists. nextRoundAt is zero until each list of this one is answered.
	round       int
	nextRoundAt time.Time
}

type booking struct {
	name      corev1.ResourceName
	amount    resource.Quantity
	settlesAt time.Time
}

// A listQuestion asks for the objects of a resource.
type listQuestion struct {
	resource schema.GroupResource
	round    int
}

func (q listQuestion) String() string { return "a list of " + q.resource.String() }

// decide writes the status. Admission books each new object there before it is stored, so for a moment the status is rightly
// above what we count. Lowering it then would admit too much. So it falls by what we saw go, and by each booking that has had its time.
func decide(in input, before memory) (p plan.Plan, next memory) {
	next, status := before, in.quota.Status
	next.booked, next.bookings = status.Used, slices.DeleteFunc(slices.Clone(before.bookings), func(b booking) bool { return !in.now.Before(b.settlesAt) })
	for name, booked := range status.Used {
		if rise := minus(booked, before.booked[name]); rise.Sign() > 0 {
			next.bookings = append(next.bookings, booking{name, rise, in.now.Add(settleTime)})
		}
	}
	if !next.nextRoundAt.IsZero() && !in.now.Before(next.nextRoundAt) {
		next.round, next.nextRoundAt = next.round+1, time.Time{}
	}
	next.counted = count(&p, in, before.counted, next.round)
	isListing := len(p.WaitingFor) > 0
	if isListing && !same(in.quota.Spec.Hard, status.Hard) {
		return p, next // Admission would refuse whatever has a limit and no figure.
	} else if !isListing && len(p.Questions) > 0 {
		next.nextRoundAt = cmp.Or(next.nextRoundAt, in.now.Add(listInterval))
		p.Wake(next.nextRoundAt)
	}
	used := corev1.ResourceList{}
	for name, counted := range next.counted {
		used[name] = figure(&p, name, status.Used[name], before.counted[name], counted, next.bookings)
	}
	if !same(used, status.Used) || !same(in.quota.Spec.Hard, status.Hard) {
		updated := *in.quota
		updated.Status = corev1.ResourceQuotaStatus{Hard: in.quota.Spec.Hard, Used: used}
		p.SetStatus(&updated, plan.Urgent)
	}
	return p, next
}

// figure returns what the status is to say of one thing.
func figure(p *plan.Plan, name corev1.ResourceName, booked, countedBefore, counted resource.Quantity, bookings []booking) resource.Quantity {
	if went := minus(countedBefore, counted); went.Sign() > 0 {
		booked = minus(booked, went)
	}
	if booked.Cmp(counted) <= 0 {
		return counted
	}
	most := counted.DeepCopy()
	for _, b := range bookings {
		if b.name == name {
			most.Add(b.amount)
			p.Wake(b.settlesAt)
		}
	}
	if most.Cmp(booked) < 0 {
		return most
	}
	return booked
}

func minus(a, b resource.Quantity) resource.Quantity {
	a = a.DeepCopy()
	a.Sub(b)
	return a
}

func same(a, b corev1.ResourceList) bool { return maps.EqualFunc(a, b, resource.Quantity.Equal) }

// count returns the use of each thing that the quota limits. Without a list, a resource keeps its earlier figure, if it has one.
func count(p *plan.Plan, in input, before corev1.ResourceList, round int) corev1.ResourceList {
	counted, usage := corev1.ResourceList{}, usageOf(p, in)
	for _, name := range slices.Sorted(maps.Keys(in.quota.Spec.Hard)) {
		listed, mustList := resourceToList(name)
		if !mustList {
			counted[name] = usage[name]
		} else if answer, answered := p.Ask(in.feedback, listQuestion{listed, round}); answered && answer.Err == nil {
			counted[name] = number(len(answer.Value.(*metav1.PartialObjectMetadataList).Items))
		} else if earlier, isKnown := before[name]; isKnown {
			counted[name] = earlier
		} else if booked, isKnown := in.quota.Status.Used[name]; isKnown {
			counted[name] = booked
		}
	}
	return counted
}

// resourceToList returns the resource whose objects a quota's entry counts, unless a store has them.
func resourceToList(name corev1.ResourceName) (_ schema.GroupResource, mustList bool) {
	switch name {
	case "count/pods", "count/services", "count/persistentvolumeclaims", "count/configmaps", "count/secrets":
		return schema.GroupResource{}, false
	case corev1.ResourceReplicationControllers, corev1.ResourceQuotas:
		return schema.GroupResource{Resource: string(name)}, true
	}
	counted, isCount := strings.CutPrefix(string(name), "count/")
	return schema.ParseGroupResource(counted), isCount
}

func number(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
