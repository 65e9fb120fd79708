// Package words has the small phrases that every part of an explanation uses.
package words

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Joined leaves out the empty parts.
func Joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Bracketed returns " (a; b)", or "" if every remark is empty.
func Bracketed(remarks ...string) string {
	if text := Joined("; ", remarks...); text != "" {
		return " (" + text + ")"
	}
	return ""
}

// Counted returns "1 pod" or "2 pods".
func Counted[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, found := strings.CutSuffix(noun, "y"); found {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Age formats an age as kubectl does.
func Age(created, now time.Time) string {
	// The server's clock may be ahead of ours.
	return duration.HumanDuration(max(now.Sub(created), 0))
}

// Clipped cuts text to a few lines of a screen.
func Clipped(text string) string {
	const mostRunes = 300
	if runes := []rune(text); len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "..."
	}
	return text
}

// NameOf returns Kind/name.
func NameOf(obj object.Object) string { return string(object.KindOf(obj)) + "/" + obj.GetName() }

// Images returns each image of spec once, with those of init containers last. spec may be nil.
func Images(spec *corev1.PodSpec) (images []string) {
	if spec == nil {
		return nil
	}
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		if container.Image != "" && !slices.Contains(images, container.Image) {
			images = append(images, container.Image)
		}
	}
	return images
}

// EndpointCounts counts what an EndpointSlice or an Endpoints lists. It is "" for any other object.
func EndpointCounts(obj object.API) string {
	const counts = "%d ready, %d not ready"
	var ready, notReady int
	switch list := obj.(type) {
	case *discoveryv1.EndpointSlice:
		for _, endpoint := range list.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				ready++
			}
		}
		return string(list.AddressType) + ", " + fmt.Sprintf(counts, ready, len(list.Endpoints)-ready)
	case *corev1.Endpoints: //nolint:staticcheck // Deprecated, but still served and read.
		for _, subset := range list.Subsets {
			ready, notReady = ready+len(subset.Addresses), notReady+len(subset.NotReadyAddresses)
		}
		return fmt.Sprintf(counts, ready, notReady)
	default:
		return ""
	}
}
