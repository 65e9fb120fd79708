package namespaces

import (
	"cmp"
	"context"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

// policyDelay is how long a policy may take to come into force. The server looks for changed policies once a second.
const policyDelay = time.Second

// Gate holds every controller back unless the policies are in force, and no static pod of ours leads.
type Gate struct {
	client  kubernetes.Interface
	guard   *stock.Guard
	shipped Policies

	// asShippedSince is when the policies were first seen as shipped, and zero while they are not.
	asShippedSince time.Time
	// proven is true once a dry run has been refused since then.
	proven bool
}

// NewGate returns a gate that holds the guard's controllers back until it has run and found all well.
func NewGate(client kubernetes.Interface, guard *stock.Guard) *Gate {
	guard.Impose(stillChecking())
	return &Gate{client: client, guard: guard, shipped: Shipped()}
}

func stillChecking() stock.Hold {
	return stock.Hold{Sign: stock.SignPolicy, Cause: "the admission policies have yet to be checked"}
}

// Run keeps the hold up to date until ctx ends.
func (g *Gate) Run(ctx context.Context) {
	changes := newChanges()
	watched := watchPolicies(ctx, g.client, changes)
	staticLease := watchLease(ctx, g.client, metav1.NamespaceSystem, changes)
	for changes.await(ctx) {
		hold := g.holdForPolicies(ctx, watched)
		switch err := staticLease.Unlisted(); {
		case LeaseIsLive(staticLease.get(), time.Now()):
			hold = stock.Hold{Sign: stock.SignStaticPod, Cause: "a manager for the whole cluster holds the lease " + metav1.NamespaceSystem + "/" + object.OurManager}
		case err != nil && hold == (stock.Hold{}):
			hold = stock.Hold{Sign: stock.SignStaticPod, Cause: err.Error()}
		}
		g.guard.Impose(hold)
	}
}

func (g *Gate) holdForPolicies(ctx context.Context, watched policyWatches) stock.Hold {
	policies, err := watched.get()
	if err != nil {
		return stock.Hold{Sign: stock.SignPolicy, Cause: err.Error()}
	}
	if difference := policies.Difference(g.shipped); difference != "" {
		g.asShippedSince, g.proven = time.Time{}, false
		return stock.Hold{Sign: stock.SignPolicy, Cause: difference + "; apply opt-in-namespaces.yaml"}
	}
	if g.asShippedSince.IsZero() {
		g.asShippedSince = time.Now()
	}
	switch {
	case g.proven:
		return stock.Hold{}
	case time.Since(g.asShippedSince) < policyDelay:
		return stillChecking()
	}

	// That the policies exist does not show that the server applies any, or that we run as the user whom they name.
	switch _, err := probe(ctx, g.client, Home); {
	case refusedByOurPolicy(err):
		g.proven = true
		return stock.Hold{}
	case refusedByOthers(err):
		// An unrelated rule must not leave the labelled namespaces without a manager.
		if err := checkUser(ctx, g.client); err != nil {
			return stock.Hold{Sign: stock.SignPolicy, Cause: err.Error()}
		}
		klog.FromContext(ctx).Info("Other admission has refused the dry run that tries our policy; going on, as that is as shipped and names us", "refusal", err)
		g.proven = true
		return stock.Hold{}
	case err == nil:
		return stock.Hold{Sign: stock.SignPolicy, Cause: "policy " + KeepOursIn + " let a dry run of ours into namespace " + Home +
			": either we do not run as its service account, or the API server applies no ValidatingAdmissionPolicies"}
	default:
		return stock.Hold{Sign: stock.SignPolicy, Cause: "cannot try the policies with a dry run: " + err.Error()}
	}
}

// policyWatches has a watch of each policy and binding, by name.
type policyWatches struct {
	policies map[string]named[*admissionv1.ValidatingAdmissionPolicy]
	bindings map[string]named[*admissionv1.ValidatingAdmissionPolicyBinding]
}

func watchPolicies(ctx context.Context, client kubernetes.Interface, changes changes) policyWatches {
	w := policyWatches{
		policies: map[string]named[*admissionv1.ValidatingAdmissionPolicy]{}, bindings: map[string]named[*admissionv1.ValidatingAdmissionPolicyBinding]{},
	}
	admission := client.AdmissionregistrationV1().RESTClient()
	for _, name := range PolicyNames() {
		w.policies[name] = watchNamed[*admissionv1.ValidatingAdmissionPolicy](ctx, admission, "validatingadmissionpolicies", "", name, changes)
		w.bindings[name] = watchNamed[*admissionv1.ValidatingAdmissionPolicyBinding](ctx, admission, "validatingadmissionpolicybindings", "", name, changes)
	}
	return w
}

// get fails until each watch has had its first list.
func (w policyWatches) get() (Policies, error) {
	found := NoPolicies()
	for _, name := range PolicyNames() {
		if err := cmp.Or(w.policies[name].Unlisted(), w.bindings[name].Unlisted()); err != nil {
			return found, err
		}
		if policy := w.policies[name].get(); policy != nil {
			found.Policies[name] = policy
		}
		if binding := w.bindings[name].get(); binding != nil {
			found.Bindings[name] = binding
		}
	}
	return found, nil
}
