package reconcile

import (
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// TakeAllSeats has another owner take every free seat for creating pods in a namespace, and returns what gives each back.
func TakeAllSeats(seats *Seats, namespace string) (giveBack []func()) {
	for {
		other := &seatUser{seats: seats, namespace: namespace}
		seat := other.take(plan.Write{Verb: plan.Create, Kind: object.Pod})
		if seat == nil {
			return giveBack
		}
		giveBack = append(giveBack, seat)
	}
}
