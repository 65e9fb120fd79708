package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// The values of Runner.Manager that name no program.
const (
	Nobody  = "nobody"
	unknown = "unknown"
)

// allowedLag is how long a manager may take to act on a spec, or be late with its lease. It also covers skew in the user's clock.
const allowedLag = 15 * time.Second

// Runner is who runs a workload, as far as leases, stock's pods and managedFields show it.
type Runner struct {
	// Manager is workload-controller-manager, kube-controller-manager, a Job's managedBy, nobody or unknown.
	Manager  string `json:"manager"`
	Evidence string `json:"evidence"`
}

// IsStock reports whether stock runs the workload, in which case our annotations have no effect.
func (r Runner) IsStock() bool { return r.Manager == object.StockManager }

// managers is what the cluster shows of the two controller managers.
type managers struct {
	loaded, leasesForbidden, podsForbidden bool
	leases                                 []coordinationv1.Lease
	stockPods                              []*corev1.Pod
	optIn                                  OptInNamespaces
	// statusWrites has the last time that each field manager wrote the status of any listed object of a kind.
	// It is kept by kind because one workload may have been at rest since before a migration, but seldom all of a kind.
	statusWrites map[kindAndManager]time.Time
	// ignoredSince has the time of each workload's last change of spec, if nobody has written its status since.
	ignoredSince map[types.UID]time.Time
	// stockWrote has the last time that stock wrote the status of each workload.
	stockWrote map[types.UID]time.Time
}

type kindAndManager struct {
	kind    object.Kind
	manager string
}

// noteWrites must see a workload before a store trims its managedFields.
func (m *managers) noteWrites(workload object.API) {
	changed, answered := workload.GetCreationTimestamp().Time, time.Time{}
	handedBack, _ := time.Parse(time.RFC3339, workload.GetAnnotations()[optin.HandedBack])
	for _, entry := range workload.GetManagedFields() {
		at := ptr.Deref(entry.Time, metav1.Time{}).Time
		if key := (kindAndManager{object.KindOf(workload), entry.Manager}); entry.Subresource == "status" {
			if answered = later(answered, at); entry.Manager == object.StockManager {
				m.stockWrote[workload.GetUID()] = at
			}
			// What we wrote before a hand-back does not show who runs the workload now.
			if entry.Manager != object.OurManager || at.After(handedBack) {
				m.statusWrites[key] = later(m.statusWrites[key], at)
			}
		} else if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`)) {
			changed = later(changed, at)
		}
	}
	// A controller may leave a workload alone once it is being deleted.
	if answered.Before(changed) && workload.GetDeletionTimestamp() == nil {
		m.ignoredSince[workload.GetUID()] = changed
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// loadManagers reads what shows of the managers, once. Most users may read little of it, and then the verdict rests on managedFields.
func (s *Snapshot) loadManagers(ctx context.Context) (err error) {
	m := &s.managers
	if m.loaded {
		return nil
	}
	m.loaded = true
	if m.optIn, err = LoadOptInNamespaces(ctx, s.source, s.namespace, s.now); err != nil {
		return err
	}
	return m.loadKubeSystem(ctx, s.source)
}

// OptInNamespaces returns what shows of the installation that runs labelled namespaces.
func (s *Snapshot) OptInNamespaces(ctx context.Context) (OptInNamespaces, error) {
	err := s.loadManagers(ctx)
	return s.managers.optIn, err
}

func (m *managers) loadKubeSystem(ctx context.Context, source Source) (err error) {
	if m.leases, err = source.Leases(ctx, metav1.NamespaceSystem); apierrors.IsForbidden(err) {
		m.leasesForbidden = true
	} else if err != nil {
		return fmt.Errorf("listing leases: %w", err)
	}
	err = source.List(ctx, object.Pod, metav1.NamespaceSystem, metav1.ListOptions{LabelSelector: stock.PodSelector}, func(pod object.API) {
		m.stockPods = append(m.stockPods, pod.(*corev1.Pod))
	})
	if m.podsForbidden = apierrors.IsForbidden(err); err != nil && !m.podsForbidden {
		return listingError(object.Pod, err)
	}
	return nil
}

func (m *managers) lease(name string) (coordinationv1.Lease, bool) { return leaseNamed(m.leases, name) }

func leaseNamed(leases []coordinationv1.Lease, name string) (lease coordinationv1.Lease, found bool) {
	if at := slices.IndexFunc(leases, func(lease coordinationv1.Lease) bool { return lease.Name == name }); at >= 0 {
		return leases[at], true
	}
	return lease, false
}

// glance hides stock's lease from a user who may not list stock's pods, since a lease without pods suggests that stock runs as a process.
func (m *managers) glance(now time.Time) *stock.Glance {
	lease, _ := m.lease(stock.LeaseName)
	if m.podsForbidden {
		lease = coordinationv1.Lease{}
	}
	return stock.NewGlance(m.stockPods, lease, now)
}

// signs is the evidence that one manager runs one kind.
type signs struct {
	// hasLease is false if the manager has no lease, or wrote after its lease had expired and so runs without an election.
	hasLease, leading bool
	// since is when the holder took the lease, and wrote when the manager last wrote a status of the kind.
	since, wrote time.Time
}

// signsOf relies on a manager's lease having the same name as its field manager.
func (m *managers) signsOf(manager string, kind object.Kind, now time.Time) signs {
	s := signs{wrote: m.statusWrites[kindAndManager{kind, manager}]}
	if lease, found := m.lease(manager); found {
		spec := lease.Spec
		expiry := ptr.Deref(spec.RenewTime, metav1.MicroTime{}).Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second)
		s.leading = ptr.Deref(spec.HolderIdentity, "") != "" && now.Before(expiry.Add(allowedLag))
		s.hasLease = s.leading || !s.wrote.After(expiry)
		// managedFields count in whole seconds.
		s.since = ptr.Deref(spec.AcquireTime, metav1.MicroTime{}).Truncate(time.Second)
	}
	return s
}

func (m *managers) runnerOf(w workload.Facts, now time.Time) Runner {
	if w.ManagedBy != "" {
		return Runner{w.ManagedBy, "spec.managedBy names it"}
	}
	runner, optedIn := m.runnerOfKind(w.Kind, now), m.optIn.covers(w.Object)
	if optedIn {
		runner = m.optIn.runnerIn(w.Object.GetNamespace(), m.stockWrote[w.Object.GetUID()], now)
	}
	since, ignored := m.ignoredSince[w.Object.GetUID()]
	switch {
	case !w.Unobserved, runner.Manager == Nobody:
	case runner.Manager == unknown && !m.leasesForbidden:
		runner = Runner{Nobody, runner.Evidence}
	case ignored && now.Sub(since) > allowedLag:
		runner = Runner{Nobody, "nothing has acted on its spec since " + since.UTC().Format(time.RFC3339)}
	case runner.Manager != unknown:
		// A write to the scale subresource leaves no time in managedFields, so there is no telling how long the spec has waited.
		runner.Evidence += ", but it has yet to act on this spec, and may have stopped"
	}
	if m.leasesForbidden && !optedIn {
		runner.Evidence += "; the leases in kube-system may not be listed, so this is a guess"
	}
	return runner
}

// runnerOfKind weighs the signs, from the strongest. Stock's lease alone says little, as stock also runs other controllers.
func (m *managers) runnerOfKind(kind object.Kind, now time.Time) Runner {
	ours, theirs := m.signsOf(object.OurManager, kind, now), m.signsOf(object.StockManager, kind, now)
	if _, hasStaticPod := m.lease(object.OurManager); m.optIn.Installed() && !ours.leading {
		ours = signs{hasLease: hasStaticPod} // Our writes were in namespaces that have opted in, or had, and say nothing of the others.
	}
	controllers := catalog.Workloads()
	controller := controllers[slices.IndexFunc(controllers, func(d catalog.Definition) bool { return d.Owns == kind })]
	glance := m.glance(now)
	hold, shownOff := glance.Hold(controller), glance.ShowsOff(controller)
	stockMayRun := theirs.leading && !shownOff
	stockWroteLast, wroteLast := theirs.wrote.After(ours.wrote), "it was the last to write the status of a "+string(kind)
	stockWroteAsLeader := stockWroteLast && !theirs.wrote.Before(theirs.since)
	stockWroteUnelected := stockWroteLast && !theirs.hasLease && (!ours.leading || theirs.wrote.After(ours.since))
	weLedFirst := ours.leading && ours.since.Before(theirs.since)
	switch {
	case hold.Sign == stock.SignPod:
		return Runner{object.StockManager, "its pod does not show " + controller.Name + " off"}
	case stockMayRun && stockWroteAsLeader:
		return Runner{object.StockManager, "it holds its lease, and has written the status of a " + string(kind)}
	case !shownOff && stockWroteUnelected:
		return Runner{object.StockManager, wroteLast}
	case hold.Sign == stock.SignLease && stockWroteLast && weLedFirst:
		// When we take over from a stock that has no pod, we start last. So this stock was only restarted, and the guard still holds us back.
		return Runner{object.StockManager, "it holds its lease, and " + wroteLast}
	case ours.leading && hold.Sign == stock.SignLease:
		return Runner{object.OurManager, "it holds its lease, but acts only with --stock-guard=false, as no pod of " + object.StockManager + " can be seen"}
	case ours.leading:
		return Runner{object.OurManager, "it holds its lease"}
	case stockMayRun && !ours.wrote.After(later(theirs.since, theirs.wrote)):
		return Runner{object.StockManager, "it holds its lease, and " + object.OurManager + " holds none"}
	case !ours.hasLease && ours.wrote.After(theirs.wrote):
		return Runner{object.OurManager, wroteLast}
	case theirs.leading:
		return Runner{Nobody, object.OurManager + " holds no lease, and " + object.StockManager + " does not seem to run " + controller.Name}
	case ours.hasLease || theirs.hasLease:
		return Runner{Nobody, "no controller manager holds its lease"}
	case ours.wrote.IsZero():
		return Runner{unknown, "no controller manager has written the status of a " + string(kind) + ", and none is seen to hold a lease"}
	default:
		return Runner{unknown, "both managers last wrote the status of a " + string(kind) + " in the same second"}
	}
}
