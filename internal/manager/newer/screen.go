// Package newer keeps a controller from acting on a template that it cannot read whole. An API server that is newer than
// our libraries can have fields that decoding drops without a word, and a pod without one may lack a limit or a protection.
package newer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// Reason is the reason of the Warning for an owner whose template cannot be read whole.
const Reason = "UnknownField"

// remembered is how many readings are kept. One that is forgotten costs another read.
const remembered = 4096

// Reader returns an object as JSON, in which no field is dropped.
type Reader func(ctx context.Context, kind object.Kind, namespace, name string) (json.RawMessage, error)

// Screen removes from a plan the writes that would lose a field. It reads an owner once for each generation, and only if a plan has such writes.
type Screen struct {
	read     Reader
	readings *lru.Cache
}

// NewScreen returns the screen for one controller.
func NewScreen(read Reader) *Screen { return &Screen{read: read, readings: lru.New(remembered)} }

// reading is what the server has of one generation of an owner, or of one of its revisions.
type reading struct {
	// outdated is true if the owner has changed or gone since it was observed. The watch then wakes it.
	outdated bool
	unknown  []string
	// observed is true if the status is about this generation already, as after a takeover from a stock that knew the fields.
	observed bool
}

type readingKey struct {
	owner    reconcile.Owner
	revision string
}

// Apply returns what is left of p.
func (s *Screen) Apply(ctx context.Context, owner reconcile.Owner, p plan.Plan) (plan.Plan, error) {
	rollsOut := owner.Kind == object.Deployment || owner.Kind == object.StatefulSet || owner.Kind == object.DaemonSet
	writesAnything := len(p.Writes) > 0 || p.Status != nil
	mayLoseField := slices.ContainsFunc(p.Writes, isMadeFromTemplate) || (rollsOut && writesAnything)
	if !mayLoseField {
		return p, nil
	}
	r, err := s.readingOf(ctx, readingKey{owner: owner})
	switch {
	case err != nil:
		return p, err
	case !r.outdated && len(r.unknown) == 0:
		if p, err = s.checkOtherTemplates(ctx, p); err != nil {
			return p, err
		}
		return s.checkRevisions(ctx, owner, p)
	case rollsOut:
		// Without the field, a rollout would delete pods that it cannot replace, and would report a change to only that field as rolled out.
		if p.Writes = nil; !r.observed {
			p.Status = nil
		}
	default:
		p.Writes = slices.DeleteFunc(p.Writes, isMadeFromTemplate)
	}
	if !r.outdated {
		p.Notice(warning("Its template", r.unknown))
	}
	return p, nil
}

func isMadeFromTemplate(write plan.Write) bool {
	return write.Verb == plan.Create && (write.Kind == object.Pod || write.Kind == object.Job || write.Kind == object.PersistentVolumeClaim)
}

func warning(subject string, unknown []string) plan.Event {
	return plan.Warning(Reason, "%s has %s, which %s is too old to know. Nothing is made from it until that is upgraded",
		subject, strings.Join(unknown, ", "), object.OurManager)
}

// checkOtherTemplates removes the creates that are made from another object's template, as the Job of a check is, if that has an unknown field.
func (s *Screen) checkOtherTemplates(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	var kept []plan.Write
	for _, write := range p.Writes {
		var r reading
		if from := write.MadeFrom; from != nil {
			var err error
			source := reconcile.Owner{Kind: object.KindOf(from), Key: object.KeyOf(from), Generation: from.GetGeneration()}
			if r, err = s.readingOf(ctx, readingKey{owner: source}); err != nil {
				return p, err
			}
			if !r.outdated && len(r.unknown) > 0 {
				p.Notice(warning(fmt.Sprint(source.Kind, " ", from.GetName()), r.unknown))
			}
		}
		if !r.outdated && len(r.unknown) == 0 {
			kept = append(kept, write)
		}
	}
	p.Writes = kept
	return p, nil
}

// checkRevisions checks the earlier templates that pods are to be made from, as behind a partition or after an abort. If one has
// an unknown field, no pod is made from it, and nothing is deleted or resized to make room for such a pod.
func (s *Screen) checkRevisions(ctx context.Context, owner reconcile.Owner, p plan.Plan) (plan.Plan, error) {
	needed := sets.New[string]()
	for _, write := range p.Writes {
		needed.Insert(revisionOf(owner, write))
	}
	if r := progress.In(p); r != nil && r.Phase == progress.Aborted {
		needed.Insert(r.LastGood)
	}
	for _, revision := range sets.List(needed.Delete("")) {
		r, err := s.readingOf(ctx, readingKey{owner, revision})
		if err != nil {
			return p, err
		}
		if len(r.unknown) > 0 {
			p.Notice(warning("Its revision "+revision, r.unknown))
			p.Writes = slices.DeleteFunc(p.Writes, func(write plan.Write) bool {
				makesRoom := write.Resize != nil || (write.Verb == plan.Delete && write.Kind == object.Pod)
				return makesRoom || revisionOf(owner, write) == revision
			})
		}
	}
	return p, nil
}

// revisionOf names the ControllerRevision that a write makes a pod from, or is "".
func revisionOf(owner reconcile.Owner, write plan.Write) string {
	if write.Verb != plan.Create || write.Kind != object.Pod {
		return ""
	}
	switch label := write.Body.GetLabels()[appsv1.ControllerRevisionHashLabelKey]; owner.Kind {
	case object.StatefulSet:
		return label
	case object.DaemonSet:
		return owner.Key.Name + "-" + label
	default:
		return ""
	}
}

func (s *Screen) readingOf(ctx context.Context, key readingKey) (reading, error) {
	if known, found := s.readings.Get(key); found {
		return known.(reading), nil
	}
	kind, name := key.owner.Kind, key.owner.Key.Name
	if key.revision != "" {
		kind, name = object.ControllerRevision, key.revision
		if key.owner.Kind == object.Deployment {
			kind = object.ReplicaSet
		}
	}
	stored, err := s.read(ctx, kind, key.owner.Key.Namespace, name)
	if apierrors.IsNotFound(err) {
		return reading{outdated: true}, nil
	}
	var r reading
	if err == nil {
		r, err = decode(key, stored)
	}
	if err != nil {
		return r, fmt.Errorf("checking %s %s for fields that we lack: %w", kind, name, err)
	}
	if !r.outdated {
		s.readings.Add(key, r)
	}
	return r, nil
}

func decode(key readingKey, stored json.RawMessage) (r reading, err error) {
	var common struct {
		Metadata metav1.ObjectMeta
		Status   struct{ ObservedGeneration int64 }
		// Data is a ControllerRevision's, and has the shape of its owner. A ReplicaSet has its template where a Deployment does.
		Data json.RawMessage
	}
	if err := json.Unmarshal(stored, &common); err != nil {
		return r, err
	}
	if common.Data != nil {
		stored = common.Data
	}
	if generation := common.Metadata.Generation; key.revision == "" {
		r.outdated = common.Metadata.UID != key.owner.Key.UID || (key.owner.Generation != 0 && generation != key.owner.Generation)
		r.observed = !r.outdated && common.Status.ObservedGeneration == generation
	}
	r.unknown, err = unknownInTemplates(key.owner.Kind, stored)
	return r, err
}
