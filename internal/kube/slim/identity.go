// Package slim holds pods and nodes as small values with only the fields that planners read.
// A cluster has many of both, and whole objects would be most of our memory.
package slim

import (
	"time"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Identity names one state of one object.
type Identity struct {
	Namespace, Name string
	UID             types.UID
	Version         string
}

func identityOf(obj metav1.Object) Identity {
	return Identity{Namespace: intern(obj.GetNamespace()), Name: obj.GetName(), UID: obj.GetUID(), Version: obj.GetResourceVersion()}
}

// GetNamespace implements object.Object.
func (i *Identity) GetNamespace() string { return i.Namespace }

// GetName implements object.Object.
func (i *Identity) GetName() string { return i.Name }

// GetUID implements object.Object.
func (i *Identity) GetUID() types.UID { return i.UID }

// GetResourceVersion implements object.Object.
func (i *Identity) GetResourceVersion() string { return i.Version }

// intern lets records that are made close in time share one copy of a common string.
func intern[S ~string](s S) S { return unique.Make(s).Value() }

// Time is a moment in whole seconds, as the server stores it. Zero means unset.
type Time int64

// TimeOf converts t, which may be zero.
func TimeOf(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.Unix())
}

// Time converts t back.
func (t Time) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(int64(t), 0)
}
