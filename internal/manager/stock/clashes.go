package stock

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// clashWindow is how far apart two managers can answer the same change.
const clashWindow = 15 * time.Second

// clashes finds a stock that is built into another program, and so has that program's field manager. Tools create pods
// for other people's owners too, so the sign is a clash: that both we and the other create children of one owner at once.
// It is pure, and keeps an owner only while children are being created.
type clashes struct {
	owners  map[types.UID]recentOwner
	sweptAt time.Time
}

type recentOwner struct {
	// author has just created the workload that this owner is, or is a part of. Children by the same hand are a restore.
	author string
	// ours is when we last created a child, and theirs when rival did.
	ours, theirs time.Time
	rival        string
	notedAt      time.Time
}

// sawCreation returns the field manager that we have clashed with over this object, or "".
func (c *clashes) sawCreation(created object.Object, now time.Time) (rival string) {
	meta, kind := object.MetaOf(created), object.KindOf(created)
	owner := c.owners[meta.Owner.UID]
	// Children of the other kinds have names that both managers agree on, so only one create succeeds.
	canBeDoubled := kind == object.Pod || kind == object.EndpointSlice
	switch {
	case !canBeDoubled && meta.Owner.Is(meta.Owner.Kind):
		c.note(created.GetUID(), recentOwner{author: owner.author}, now)
		return ""
	case !canBeDoubled:
		c.note(created.GetUID(), recentOwner{author: meta.Creator}, now)
		return ""
	case meta.Creator == object.OurManager:
		owner.ours = now
	case meta.Creator == "", meta.Creator == owner.author, meta.Owner.UID == "", isMirroredOrCustomSlice(created):
		return ""
	default:
		owner.theirs, owner.rival = now, meta.Creator
	}
	c.note(meta.Owner.UID, owner, now)
	if now.Sub(owner.ours) <= clashWindow && now.Sub(owner.theirs) <= clashWindow {
		return owner.rival
	}
	return ""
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
