package stock

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// clashWindow is the longest time between the creates of two managers that react to the same change.
const clashWindow = 15 * time.Second

// clashes detects a stock that is built into another program, such as k3s, and so has that program's field manager. Tools also
// create pods for other people's owners, so only a clash counts: both we and the other create pods for one owner at once.
// It is pure, and keeps an owner only while its pods are being created.
type clashes struct {
	owners  map[types.UID]recentOwner
	sweptAt time.Time
}

type recentOwner struct {
	// workloadCreator is the field manager that has just created this owner, or the workload above it. Pods from that manager are a restore.
	workloadCreator string
	// ours is the last pod that we created, and theirs the last that anybody else did.
	ours, theirs creation
	notedAt      time.Time
}

type creation struct {
	manager string
	at      time.Time
	// looksCopied is true if the create set preemptionPolicy. Admission normally fills that in, so the pod is probably
	// a copy of a stored one. If our own pods have it too, it comes from the template and proves nothing.
	looksCopied bool
}

// sawCreation returns the field manager that we have clashed with over this object, or "".
func (c *clashes) sawCreation(created object.Object, now time.Time) (rival string) {
	meta := object.MetaOf(created)
	owner := c.owners[meta.Owner.UID]
	pod, isPod := created.(*slim.Pod)
	switch {
	case object.KindOf(created) != object.Pod && meta.Owner.Is(meta.Owner.Kind):
		c.note(created.GetUID(), recentOwner{workloadCreator: owner.workloadCreator}, now)
		return ""
	case object.KindOf(created) != object.Pod:
		c.note(created.GetUID(), recentOwner{workloadCreator: meta.Creator}, now)
		return ""
	case !isPod, meta.Owner.UID == "", meta.Creator == "", meta.Creator == owner.workloadCreator:
		return ""
	case meta.Creator == object.OurManager:
		owner.ours = creation{meta.Creator, now, pod.SentPreemptionPolicy}
	default:
		owner.theirs = creation{meta.Creator, now, pod.SentPreemptionPolicy}
	}
	c.note(meta.Owner.UID, owner, now)
	atOnce := now.Sub(owner.ours.at) <= clashWindow && now.Sub(owner.theirs.at) <= clashWindow
	theirsIsCopy := owner.theirs.looksCopied && !owner.ours.looksCopied
	if !atOnce || theirsIsCopy {
		return ""
	}
	return owner.theirs.manager
}

func (c *clashes) note(uid types.UID, owner recentOwner, now time.Time) {
	if now.Sub(c.sweptAt) > clashWindow {
		maps.DeleteFunc(c.owners, func(_ types.UID, old recentOwner) bool { return now.Sub(old.notedAt) > clashWindow })
		c.sweptAt = now
	}
	if c.owners == nil {
		c.owners = map[types.UID]recentOwner{}
	}
	owner.notedAt = now
	c.owners[uid] = owner
}
