package simnode

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// assumptions counts, by image, the pods that succeeded only because nothing said what would become of them.
type assumptions struct {
	mu      sync.Mutex
	byImage map[string]sets.Set[types.UID]
}

// note is for a pod that succeeds. It may be called again for the same pod.
func (a *assumptions) note(pod *corev1.Pod, fate Fate) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, container := range pod.Spec.Containers {
		if fate.isAssumed && fate.containers.get(container.Name).outcome == byDefault {
			if a.byImage[container.Image] == nil {
				a.byImage[container.Image] = sets.New[types.UID]()
			}
			a.byImage[container.Image].Insert(pod.UID)
		}
	}
}

// AssumedSuccesses returns how many pods with each image have succeeded by default. Such a success proves nothing.
func (s *Simulator) AssumedSuccesses() map[string]int {
	s.assumed.mu.Lock()
	defer s.assumed.mu.Unlock()
	counts := map[string]int{}
	for image, pods := range s.assumed.byImage {
		counts[image] = pods.Len()
	}
	return counts
}
