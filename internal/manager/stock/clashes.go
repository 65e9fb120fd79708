package stock

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// clashWindow is how far apart two managers can answer the same change.
const clashWindow = 15 * time.Second

// clashes finds a stock that is built into another program, and so has that program's field manager. Tools create pods
// for other people's owners too, so the sign is a clash: that both we and the other create pods for one owner at once.
// It is pure, and keeps an owner only while its pods are being created.
type clashes struct {
	owners  map[types.UID]recentOwner
	sweptAt time.Time
}

type recentOwner struct {
	// author has just created the workload that this owner is, or is a part of. Pods by the same hand are a restore.
	author string
	// ours is our last pod, and theirs that of anybody else.
	ours, theirs creation
	notedAt      time.Time
}

type creation struct {
	manager string
	at      time.Time
	// looksCopied is true of all pods of a template that has a preemptionPolicy, and otherwise only of copies.
	looksCopied bool
}

// sawCreation returns the field manager that we have clashed with over this object, or "".
func (c *clashes) sawCreation(created object.Object, now time.Time) (rival string) {
	meta := object.MetaOf(created)
	owner := c.owners[meta.Owner.UID]
	pod, isPod := created.(*slim.Pod)
	switch {
	case object.KindOf(created) != object.Pod && meta.Owner.Is(meta.Owner.Kind):
		c.note(created.GetUID(), recentOwner{author: owner.author}, now)
		return ""
	case object.KindOf(created) != object.Pod:
		c.note(created.GetUID(), recentOwner{author: meta.Creator}, now)
		return ""
	case !isPod, meta.Owner.UID == "", meta.Creator == "", meta.Creator == owner.author:
		return ""
	case meta.Creator == object.OurManager:
		owner.ours = creation{meta.Creator, now, pod.SentPreemptionPolicy}
	default:
		owner.theirs = creation{meta.Creator, now, pod.SentPreemptionPolicy}
	}
	c.note(meta.Owner.UID, owner, now)
	atOnce := now.Sub(owner.ours.at) <= clashWindow && now.Sub(owner.theirs.at) <= clashWindow
	if !atOnce || (owner.theirs.looksCopied && !owner.ours.looksCopied) {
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
