package preview

import (
	"fmt"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
)

// SuggestHandBack is the way out for a namespace that has opted in, while we are down.
func SuggestHandBack(shell words.Shell) words.Suggestion {
	return shell.Ours("give the namespace back to "+object.StockManager, "hand-back")
}

// WhoRuns says who runs the labelled namespaces, and warns of those that nobody does.
func WhoRuns(o snapshot.OptInNamespaces, shell words.Shell) (notes []string) {
	for _, namespace := range o.Labelled {
		if mistake := namespaces.Mistake(namespace); mistake != "" {
			notes = append(notes, "Warning: "+mistake+".")
		}
	}
	optedIn := o.OptedIn()
	listed := words.Clipped(strings.Join(optedIn, ", "))
	switch {
	case len(optedIn) == 0 && o.Installed() && !o.LabelsForbidden:
		which := "no namespace has"
		if shell.Namespace != "" {
			which = "this namespace has not"
		}
		return append(notes, "Run by "+object.StockManager+": "+which+" opted in.")
	case len(optedIn) == 0:
		return notes
	case !o.KeepsStockOut():
		return append(notes, fmt.Sprintf("Warning: %s still runs %s in spite of the label, since %s.", object.StockManager, listed, o.PolicyDifference()))
	case o.IsDown():
		for _, namespace := range optedIn {
			notes = append(notes, fmt.Sprintf("Warning: no pod is replaced in namespace %s. It has opted in, and %s. To give it back: %s",
				namespace, o.WhyDown(), SuggestHandBack(shell.In(namespace)).Command))
		}
		return notes
	default:
		return append(notes, "Opted in, and run by "+object.OurManager+": "+listed+".")
	}
}

// obstacles says why a namespace cannot opt in, or would be left with no manager or two. unknown is what the user may not check.
func obstacles(namespace string, o snapshot.OptInNamespaces, stock snapshot.StockIdentity) (found, unknown []string) {
	if namespaces.IsReserved(namespace) {
		return []string{"it always stays with " + object.StockManager}, nil
	}
	if o.StaticPodLeads {
		found = append(found, "a manager of ours already runs the whole cluster")
	}
	if stock.Problem != "" {
		found = append(found, "the policy would not keep "+object.StockManager+" out, since its writes carry another identity: "+stock.Problem)
	}
	switch difference := o.PolicyDifference(); {
	case difference != "":
		found = append(found, difference+"; apply opt-in-namespaces.yaml")
	case o.IsDown() && !o.StaticPodLeads:
		found = append(found, object.OurManager+" holds no live lease in namespace "+namespaces.Home+"; the log of its pods there says why")
	}

	if o.PoliciesForbidden {
		unknown = append(unknown, "the admission policies")
	}
	if o.LeaseForbidden {
		unknown = append(unknown, "our lease")
	}
	if stock.Forbidden {
		unknown = append(unknown, "the identity of "+object.StockManager)
	}
	return found, unknown
}

// CheckOptIn adds to the plan of one namespace whether it can opt in. On a cluster that is not set up for
// that, the plan may be for a static pod, so what is found there makes only a note.
func (t *Takeover) CheckOptIn(o snapshot.OptInNamespaces, stock snapshot.StockIdentity) {
	if o.StaticPodLeads && !o.Installed() {
		return
	}
	found, unknown := obstacles(t.Namespace, o, stock)
	if o.Installed() {
		t.Obstacles = found
	}
	for _, obstacle := range found {
		t.Note("Namespace " + t.Namespace + " cannot opt in: " + obstacle + ".")
	}
	if len(unknown) > 0 {
		t.Note("Your rights do not show whether it can opt in. Not checked: " + strings.Join(unknown, ", ") + ".")
	} else if len(found) == 0 && len(o.OptedIn()) == 0 {
		t.Note("Namespace " + t.Namespace + " can opt in.")
	}
}

// CheckStaticPod adds to the plan of the whole cluster that opt-in namespaces stand in the way of a static pod.
func (t *Takeover) CheckStaticPod(o snapshot.OptInNamespaces) {
	if len(o.OptedIn()) > 0 && o.KeepsStockOut() {
		t.Obstacles = []string{"nobody would run the namespaces that have opted in; hand them back first"}
		t.Note("A static pod cannot take over: " + t.Obstacles[0] + ".")
	}
}
