package seats

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// seatedOwner has some creates to send, and sends them only when it is awake.
type seatedOwner struct {
	User
	unsent int
	open   []func()
	awake  bool
}

func newSeatedOwner(seats *Seats, namespace string, creates int) *seatedOwner {
	o := &seatedOwner{unsent: creates, awake: true}
	o.User = User{seats: seats, namespace: namespace, wake: func() { o.awake = true }}
	return o
}

func createOfPod() plan.Write { return plan.Write{Verb: plan.Create, Kind: object.Pod} }

func (o *seatedOwner) pass() {
	var seatless []plan.Write
	o.awake = false
	for _, write := range slices.Repeat([]plan.Write{createOfPod()}, min(o.unsent, 32)) {
		if giveBack := o.Take(write); giveBack != nil {
			o.open, o.unsent = append(o.open, giveBack), o.unsent-1
		} else {
			seatless = append(seatless, write)
		}
	}
	if len(o.open) == 0 {
		o.EndPass(seatless)
	}
}

// answer has the server answer one write. The pass ends with the last, and another follows at once.
func (o *seatedOwner) answer() {
	o.open[0]()
	o.open[0]() // Giving a seat back twice must do no harm.
	if o.open = o.open[1:]; len(o.open) == 0 {
		o.EndPass(nil)
		o.awake = true
	}
}

func checkLimits(t *rapid.T, owners []*seatedOwner) {
	open, slow := map[string]int{}, 0
	for _, o := range owners {
		open[o.namespace], slow = open[o.namespace]+len(o.open), slow+len(o.slow)*len(o.open)
		if open[o.namespace] > seatsPerClass || slow > seatsPerClass {
			t.Fatalf("open writes: %v, of which %d are slow", open, slow)
		}
	}
}

func TestSeatsKeepTheirLimitsAndLeaveNobodyWaiting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const namespaces = 4
		var seats Seats
		var owners []*seatedOwner
		for range rapid.IntRange(1, 20).Draw(t, "owners") {
			namespace := fmt.Sprint(rapid.IntRange(1, namespaces).Draw(t, "namespace"))
			o := newSeatedOwner(&seats, namespace, rapid.IntRange(1, 40).Draw(t, "creates"))
			if rapid.Bool().Draw(t, "slow") {
				o.NoteSpeed(createOfPod(), slowWrite)
			}
			owners = append(owners, o)
		}
		for steps := 0; ; steps++ {
			if steps == 100_000 {
				t.Fatal("the owners never rest")
			}
			busy := slices.DeleteFunc(slices.Clone(owners), func(o *seatedOwner) bool { return !o.awake && len(o.open) == 0 })
			if len(busy) == 0 {
				break
			}
			switch o := rapid.SampledFrom(busy).Draw(t, "next"); {
			case len(o.open) > 0:
				o.answer()
			case rapid.IntRange(0, 20).Draw(t, "deleted") == 20:
				o.unsent = 0
			default:
				o.pass()
			}
			checkLimits(t, owners)
		}
		if slices.ContainsFunc(owners, func(o *seatedOwner) bool { return o.unsent > 0 }) || len(seats.classes) != 0 {
			t.Fatalf("an owner was never woken, or %d classes were kept", len(seats.classes))
		}
	})
}

func TestSlowNamespacesLeaveSeatsToOtherWrites(t *testing.T) {
	var seats Seats
	for _, namespace := range []string{"a", "a", "b", "b"} {
		o := newSeatedOwner(&seats, namespace, 100)
		o.NoteSpeed(createOfPod(), slowWrite)
		o.pass()
	}
	healthy := newSeatedOwner(&seats, "healthy", 100)

	healthy.pass()

	if len(healthy.open) != 32 {
		t.Errorf("another namespace got %d seats, want %d", len(healthy.open), 32)
	}
	if newSeatedOwner(&seats, "a", 0).Take(plan.Write{Verb: plan.Delete, Kind: object.Pod}) == nil {
		t.Error("a delete got no seat beside slow creates")
	}
}

func TestFreedSeatGoesToTheOwnerThatHasWaited(t *testing.T) {
	var seats Seats
	large, other, waiting := newSeatedOwner(&seats, "a", 1000), newSeatedOwner(&seats, "a", seatsPerClass-32), newSeatedOwner(&seats, "a", 1)
	large.pass()
	other.pass()
	waiting.pass()
	late := newSeatedOwner(&seats, "a", 1)

	large.answer()
	late.pass()

	if !waiting.awake || len(late.open) > 0 {
		t.Errorf("the first in line is awake: %t; a later owner got %d seats", waiting.awake, len(late.open))
	}
}
