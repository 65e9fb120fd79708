package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

// OptInNamespaces is what the cluster shows of the installation that runs labelled namespaces.
// A part that the user may not read is left empty, and marked as forbidden.
type OptInNamespaces struct {
	// Labelled has the namespaces in scope that have our label, with whatever value.
	Labelled []*corev1.Namespace
	Policies namespaces.Policies
	// HasLease is true if that installation has ever led, and Leads if it does now.
	HasLease, Leads bool
	// StaticPodLeads is true if a manager of ours for the whole cluster holds its lease.
	StaticPodLeads bool

	LabelsForbidden, PoliciesForbidden, LeaseForbidden bool
}

// LoadOptInNamespaces reads the label of one namespace, or with "" of all, the policies and the lease.
func LoadOptInNamespaces(ctx context.Context, source Source, namespace string, now time.Time) (o OptInNamespaces, err error) {
	o.Labelled, err = labelledNamespaces(ctx, source, namespace)
	if o.LabelsForbidden, err = forbidden(err); err != nil {
		return o, listingError(object.Namespace, err)
	}
	o.Policies, err = source.Policies(ctx)
	if o.PoliciesForbidden, err = forbidden(err); err != nil {
		return o, fmt.Errorf("listing admission policies: %w", err)
	}
	leases, err := source.Leases(ctx, namespaces.Home)
	if o.LeaseForbidden, err = forbidden(err); err != nil {
		return o, fmt.Errorf("listing leases: %w", err)
	}
	lease, found := leaseNamed(leases, object.OurManager)
	o.HasLease, o.Leads = found, namespaces.LeaseIsLive(&lease, now)

	leases, err = source.Leases(ctx, metav1.NamespaceSystem)
	if _, err = forbidden(err); err != nil {
		return o, fmt.Errorf("listing leases: %w", err)
	}
	lease, _ = leaseNamed(leases, object.OurManager)
	o.StaticPodLeads = namespaces.LeaseIsLive(&lease, now)
	return o, nil
}

// forbidden tells a Forbidden error from the others, which it returns.
func forbidden(err error) (bool, error) {
	if apierrors.IsForbidden(err) {
		return true, nil
	}
	return false, err
}

func labelledNamespaces(ctx context.Context, source Source, only string) (labelled []*corev1.Namespace, err error) {
	keep := func(obj object.API) {
		if _, hasLabel := obj.GetLabels()[namespaces.Label]; hasLabel && (only == "" || obj.GetName() == only) {
			labelled = append(labelled, obj.(*corev1.Namespace))
		}
	}
	err = source.List(ctx, object.Namespace, "", metav1.ListOptions{LabelSelector: namespaces.Label}, keep)
	if !apierrors.IsForbidden(err) || only == "" {
		return labelled, err
	}
	// The built-in roles of a namespace's users let them get it, and not list it.
	own, err := source.Find(ctx, object.Namespace, "", only)
	if own != nil {
		keep(own)
	}
	return labelled, err
}

// Installed reports whether anything shows that this cluster is set up for opt-in namespaces.
func (o OptInNamespaces) Installed() bool {
	return o.Policies.Installed() || o.HasLease || (o.PoliciesForbidden && len(o.OptedIn()) > 0)
}

// OptedIn names the namespaces in scope whose label is valid.
func (o OptInNamespaces) OptedIn() (names []string) {
	for _, namespace := range o.Labelled {
		if namespaces.OptedIn(namespace) {
			names = append(names, namespace.Name)
		}
	}
	return names
}

// KeepsStockOut reports whether stock's writes are refused in the namespaces that have opted in. If that cannot be seen, it is assumed.
func (o OptInNamespaces) KeepsStockOut() bool {
	return o.PoliciesForbidden || o.Policies.KeepsStockOut()
}

// IsDown reports whether our lease is seen not to be live.
func (o OptInNamespaces) IsDown() bool { return !o.LeaseForbidden && !o.Leads }

// PolicyDifference says how the policies differ from those of this version. It is "" if they do not, or cannot be seen.
func (o OptInNamespaces) PolicyDifference() string {
	if o.PoliciesForbidden {
		return ""
	}
	return o.Policies.Difference(namespaces.Shipped())
}

// WhyDown says that we hold no lease, with the cause if that shows.
func (o OptInNamespaces) WhyDown() string {
	cause := o.PolicyDifference()
	if o.StaticPodLeads {
		cause = "it gives way to a manager for the whole cluster, which the policy keeps out too"
	}
	return object.OurManager + " holds no live lease" + words.Bracketed(cause)
}

// labelledAt is a time by which a namespace had got our label, by the server's clock. It is zero if that does not show.
func (o OptInNamespaces) labelledAt(name string) (at time.Time) {
	for _, namespace := range o.Labelled {
		for _, entry := range namespace.ManagedFields {
			if namespace.Name == name && entry.Time != nil && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+namespaces.Label+`"`)) {
				at = later(at, entry.Time.Time)
			}
		}
	}
	return at
}

// covers reports whether stock is kept from running a workload, so that only we can.
func (o OptInNamespaces) covers(obj object.Object) bool {
	ownsKind := func(d catalog.Definition) bool { return d.Owns == object.KindOf(obj) }
	return o.KeepsStockOut() && slices.Contains(o.OptedIn(), obj.GetNamespace()) && slices.ContainsFunc(catalog.ForOptInNamespaces(), ownsKind)
}

// mistakeIn says why the label of a namespace has no effect, or is "".
func (o OptInNamespaces) mistakeIn(name string) string {
	at := slices.IndexFunc(o.Labelled, func(namespace *corev1.Namespace) bool { return namespace.Name == name })
	switch {
	case at < 0:
		return ""
	case namespaces.OptedIn(o.Labelled[at]) && !o.KeepsStockOut():
		return "the label " + namespaces.Label + " has no effect, since " + o.PolicyDifference()
	default:
		return namespaces.Mistake(o.Labelled[at])
	}
}

// runnerIn is for a workload that o covers. stockWrote is when stock last wrote its status.
func (o OptInNamespaces) runnerIn(namespace string, stockWrote, now time.Time) Runner {
	// Stock may get a write in just after the label, and we run the workload again once we have stood down for long enough.
	const settling = 3 * time.Second
	keptOut := o.labelledAt(namespace)
	if binding := o.Policies.Bindings[namespaces.KeepStockOut]; binding != nil && !keptOut.IsZero() {
		keptOut = later(keptOut, binding.CreationTimestamp.Time)
	}
	stockGetsIn := !keptOut.IsZero() && stockWrote.After(keptOut.Add(settling)) && now.Before(stockWrote.Add(stock.StandDown))

	optedIn := "namespace " + namespace + " has opted in, "
	switch {
	case stockGetsIn:
		return Runner{object.StockManager, optedIn + "but the policy does not keep it out: it has written this status since. Hand the namespace back"}
	case o.IsDown():
		return Runner{Nobody, optedIn + "so " + object.StockManager + " is kept out, and " + o.WhyDown()}
	case o.LeaseForbidden:
		return Runner{object.OurManager, optedIn + "but the leases in " + namespaces.Home + " may not be listed, so it may be down"}
	default:
		return Runner{object.OurManager, optedIn + "and it holds its lease"}
	}
}

// StockIdentity is what shows of the users as which stock writes.
type StockIdentity struct {
	// Problem says why the policy would not keep stock out, or is "".
	Problem string
	// Forbidden is true if the user may read nothing that tells.
	Forbidden bool
}

// LoadStockIdentity reads kube-system. A stock that writes as its controllers' service accounts creates them when it starts.
func LoadStockIdentity(ctx context.Context, source Source, now time.Time) (identity StockIdentity, err error) {
	var m managers
	if err := m.loadKubeSystem(ctx, source); err != nil {
		return identity, err
	}
	missing := sets.New[string]()
	for _, controller := range catalog.ForOptInNamespaces() {
		missing.Insert(controller.ServiceAccount)
	}
	err = source.List(ctx, object.ServiceAccount, metav1.NamespaceSystem, metav1.ListOptions{}, func(account object.API) { missing.Delete(account.GetName()) })
	accountsForbidden, err := forbidden(err)
	if err != nil {
		return identity, listingError(object.ServiceAccount, err)
	}

	switch pod := m.glance(now).PodWithoutServiceAccounts(); {
	case pod != "":
		identity.Problem = "pod " + pod + " runs it without --use-service-account-credentials"
	case accountsForbidden:
		identity.Forbidden = len(m.stockPods) == 0
	case missing.Len() > 0:
		identity.Problem = "kube-system has no service account " + strings.Join(sets.List(missing), ", ")
	}
	return identity, nil
}
