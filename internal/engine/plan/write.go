package plan

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Verb is what a Write does.
type Verb string

// The verbs. Read changes nothing on the server: it makes the next pass see the object as it is now.
const (
	Create       Verb = "create"
	Update       Verb = "update"
	UpdateStatus Verb = "update status of"
	Patch        Verb = "patch"
	Delete       Verb = "delete"
	Read         Verb = "read"
)

// LongestPrefix is the length at which the server cuts off a generateName.
const LongestPrefix = 58

// Write is one request about one object in the owner's namespace.
type Write struct {
	Verb Verb
	Kind object.Kind
	// Resource says where to send a write about a kind that is not in the table, such as the scale of a custom resource.
	Resource schema.GroupVersionResource
	// Subresource is for Update and Patch.
	Subresource string
	// Name is empty when creating an object that has only a generateName.
	Name string
	// UID and Version are those of the object that the write was planned from.
	UID     types.UID
	Version string
	// IfUnchanged makes the server refuse the write if the object is no longer at Version.
	IfUnchanged bool

	// Body is for Create, Update and UpdateStatus. Writes may share one, as nothing changes it.
	Body object.API
	// MadeFrom is the object whose template a Create has, if that is neither the owner nor one of its revisions.
	MadeFrom object.API
	// Changes is for Patch.
	Changes *Changes
	// Propagation is for Delete. Empty means the kind's default.
	Propagation metav1.DeletionPropagation
	// GracePeriodSeconds is for Delete. Nil means the object's own.
	GracePeriodSeconds *int64
	// Slot is what an object with a generated name is for: a node, an index, or "" for any replica.
	// If the create's outcome is unknown, the next one for that slot uses the same name.
	Slot string
	// HashedName is true for a create whose name is a hash. If the name is taken, the planner picks another, so a retry may have a new name.
	HashedName bool

	// IfOwnerAlive makes the engine read the owner from the server first, and send the write only if it exists and is not
	// being deleted.
	IfOwnerAlive bool
	// IfNone makes the engine run this search on the server first, and send the write only if it finds nothing.
	IfNone *Search
	// Verify, if set, checks the reply to a create, or to a patch that UndoesAlteration. Admission may have altered the object so that the planner
	// would not count it, and would create another without end. An error is reported, and starts a back-off.
	Verify func(stored object.API) error
	// UndoesAlteration is true for a patch that restores what admission changed in a new object.
	// Its success ends the back-off of the owner's altered creates.
	UndoesAlteration bool

	// Reason is why the planner wants the write. Every delete has one.
	Reason Reason
	// Node and Resize are only for the log. Node is set for the delete of a pod that is bound.
	Node   string
	Resize *Resize
	// Success is sent once the write is stored, with a generated name appended to each message.
	Success []Event
	// failure is the warning that OrWarn has set.
	failure Event
}

// Search describes some objects in the owner's namespace. The server applies Selector, and we apply Matches, which must be pure.
type Search struct {
	Kind     object.Kind
	Selector labels.Selector
	// Name, if set, takes the place of Selector: only that object is read. Its kind may be one without namespaces.
	Name    string
	Matches func(object.API) bool
}

// Resize is a change of replicas.
type Resize struct {
	Kind     string
	From, To int64
}

// ReasonCode is one word for why a write is made, from a short list.
type ReasonCode string

// Reason is why a write is made.
type Reason struct {
	Code ReasonCode
	// Detail says what it was in this case, such as why this pod was chosen.
	Detail string
}

// CreateObject plans to create obj. If its name is taken, the next pass sees the object that has it.
func CreateObject(obj object.API) Write {
	return Write{Verb: Create, Kind: object.KindOf(obj), Name: obj.GetName(), Body: obj}
}

// UpdateObject plans to store a changed copy of an observed object. Prefer PatchObject where
// the role allows: an update erases the fields that a newer server has and our types lack.
func UpdateObject(changed object.API) Write {
	write := writeOf(Update, changed)
	write.Body = changed
	return write
}

// PatchObject plans to change obj, but never a later object of the same name.
func PatchObject(obj object.Object, changes Changes) Write {
	write := writeOf(Patch, obj)
	write.Changes = &changes
	return write
}

// DeleteObject plans to delete obj, but never a later object of the same name.
func DeleteObject(obj object.Object) Write {
	write := writeOf(Delete, obj)
	if pod, isPod := obj.(interface{ NodeName() string }); isPod {
		write.Node = pod.NodeName()
	}
	return write
}

// ReadObject plans to ask the server about an object. Feedback.JustRead tells the next pass that this was done.
func ReadObject(kind object.Kind, name string) Write {
	return Write{Verb: Read, Kind: kind, Name: name}
}

func writeOf(verb Verb, obj object.Object) Write {
	return Write{
		Verb: verb, Kind: object.KindOf(obj),
		Name: obj.GetName(), UID: obj.GetUID(), Version: obj.GetResourceVersion(),
		IfUnchanged: verb == Update || verb == UpdateStatus,
	}
}

// Unchanged makes the write depend on the object still being as it was observed.
func (w Write) Unchanged() Write {
	w.IfUnchanged = true
	return w
}

// Because sets the reason.
func (w Write) Because(code ReasonCode, detail string) Write {
	w.Reason = Reason{Code: code, Detail: detail}
	return w
}

// Resizing says that the write changes the replicas of an object of that kind.
func (w Write) Resizing(kind string, from, to int64) Write {
	w.Resize = &Resize{Kind: kind, From: from, To: to}
	return w
}

// DeleteOptions returns the options of a Delete. Their UID precondition spares a later object of the same name.
func (w Write) DeleteOptions() *metav1.DeleteOptions {
	options := metav1.NewPreconditionDeleteOptions(string(w.UID))
	options.GracePeriodSeconds = w.GracePeriodSeconds
	if w.IfUnchanged {
		options.Preconditions.ResourceVersion = &w.Version
	}
	if w.Propagation != "" {
		options.PropagationPolicy = &w.Propagation
	}
	return options
}

// Propagate sets what a delete does to the object's children.
func (w Write) Propagate(policy metav1.DeletionPropagation) Write {
	w.Propagation = policy
	return w
}

// Announce sets the events to send once the write is stored.
func (w Write) Announce(events ...Event) Write {
	w.Success = events
	return w
}

// OrWarn sets the warning that is sent if the write fails. The error is appended to the message.
func (w Write) OrWarn(reason, message string) Write {
	w.failure = Warning(reason, "%s", message)
	return w
}

// WarnAboutObject files the warning of OrWarn under the object that is written, and not under the owner.
func (w Write) WarnAboutObject() Write {
	w.failure.About, w.failure.AboutUID = w.Ref(), w.UID
	return w
}

// FailureReason returns the reason of the warning that is sent if the write fails.
func (w Write) FailureReason() string {
	return cmp.Or(w.failure.Reason, map[Verb]string{Create: "FailedCreate", Delete: "FailedDelete"}[w.Verb], "FailedUpdate")
}

// Failure returns the warning for a write that failed. Every write has one, whether or not its planner worded it.
func (w Write) Failure(err error) Event {
	warning := w.failure
	if warning.Reason == "" {
		warning = Warning(w.FailureReason(), "Cannot %s: ", w)
	}
	warning.Message += err.Error()
	return warning
}

// Generated reports whether the write creates an object whose name is yet to be chosen.
func (w Write) Generated() bool { return w.Verb == Create && w.Name == "" }

// Ref names the object that the write is about.
func (w Write) Ref() Ref { return Ref{Kind: w.Kind, Name: w.Name} }

// Target tells writes of one verb and kind apart: the name, or else the slot.
func (w Write) Target() string { return cmp.Or(w.Name, w.Slot) }

func (w Write) String() string {
	switch {
	case w.Subresource != "":
		return fmt.Sprintf("%s %s of %s %s", w.Verb, w.Subresource, w.Kind, w.Name)
	case !w.Generated():
		return fmt.Sprintf("%s %s %s", w.Verb, w.Kind, w.Name)
	case w.Slot == "":
		return fmt.Sprintf("%s %s %s*", w.Verb, w.Kind, w.Body.GetGenerateName())
	default:
		return fmt.Sprintf("%s %s %s* for %s", w.Verb, w.Kind, w.Body.GetGenerateName(), w.Slot)
	}
}
