package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// flaw is the secret truth about an image.
type flaw string

const (
	good         flaw = "good"
	neverStarts  flaw = "never-starts"
	crashesEarly flaw = "crashes-early"
	// crashesLate is available for a while each time before it crashes.
	crashesLate flaw = "crashes-late"
	// flaps is ready for flapTime, then not ready for as long, and so on.
	flaps flaw = "flaps"
	// migrates is good, but no older image comes up on a StatefulSet's disk that it has used.
	migrates flaw = "migrates"
	// failsCheck is ready for good, and only a check can tell that it is bad.
	failsCheck flaw = "fails-check"

	flapTime = 5 * time.Second
	// restartedAt is the template annotation that kubectl rollout restart sets.
	restartedAt = "kubectl.kubernetes.io/restartedAt"
)

type image struct {
	// name has the flaw in it for the sake of the trace. To the manager it is just a name.
	name string
	// number is higher for a newer image.
	number int
	flaw   flaw
	// lifetime is how long a container runs before it crashes, or 0.
	lifetime time.Duration
}

func (i *image) works() bool { return i.flaw == good || i.flaw == migrates }

func (r *rolloutWorld) newImage(f flaw) *image {
	made := &image{number: len(r.images) + 1, flaw: f}
	made.name = fmt.Sprintf("v%d-%s", made.number, f)
	if f == crashesEarly {
		made.lifetime = time.Second
	}
	if f == crashesLate {
		made.lifetime = warmUp + r.now.minReady + pick(r.world, 3*time.Second, 8*time.Second, 25*time.Second)
	}
	r.images = append(r.images, made)
	return made
}

// revision is a pod template. Equal templates are one revision, whatever objects stand for them.
type revision struct {
	*image
	restartedAt string
}

func (v revision) String() string { return strings.TrimSuffix(v.name+"@"+v.restartedAt, "@") }

func (r *rolloutWorld) revisionOf(meta *metav1.ObjectMeta) revision {
	at := slices.IndexFunc(r.images, func(i *image) bool { return i.name == meta.Labels[imageLabel] })
	return revision{r.images[at], meta.Annotations[restartedAt]}
}

func (r *rolloutWorld) templateFor(v revision) corev1.PodTemplateSpec {
	t := template(r.name, v.name)
	if v.restartedAt != "" {
		t.Annotations = map[string]string{restartedAt: v.restartedAt}
	}
	return t
}
