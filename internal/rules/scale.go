package rules

import (
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// ScaleKind is the Kind of a write to a scale. No store has it, so the reply comes back in Feedback.Replies.
const ScaleKind object.Kind = "Scale"

// ScaleOf is the plan.Question for the scale of an object of any kind. The answer is an *object.Scale.
type ScaleOf struct {
	Group, Kind, Name string
	// Attempt makes a repeated read a different question from the one before.
	Attempt int
}

func (q ScaleOf) String() string { return fmt.Sprintf("the scale of %s %s to be read", q.Kind, q.Name) }

// UpdateScale plans to set the replicas of an object, if it has not changed since its scale was observed.
func UpdateScale(scale *object.Scale, replicas int32) plan.Write {
	return plan.Write{
		Verb: plan.Update, Kind: ScaleKind, Resource: scale.Resource, Subresource: "scale",
		Name: scale.Name, UID: scale.UID, Version: scale.ResourceVersion, IfUnchanged: true,
		Body: &autoscalingv1.Scale{
			ObjectMeta: metav1.ObjectMeta{Namespace: scale.Namespace, Name: scale.Name, UID: scale.UID, ResourceVersion: scale.ResourceVersion},
			Spec:       autoscalingv1.ScaleSpec{Replicas: replicas},
		},
	}
}
