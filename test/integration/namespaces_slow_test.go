//go:build slow

package integration

import (
	"context"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// Stock takes about three minutes to give up, and no flag shortens that.
func TestHandBackWakesAStockThatHasGivenUp(t *testing.T) {
	o := newOptInScenario(t, map[string]string{"steps": "1:manual"})
	if o == nil {
		return
	}
	stock := o.StartWholeStock("--v=2")
	o.GiveTo(o.startLeader())
	o.web.create()
	o.holdCanary()

	const gaveUp = "Dropping deployment out of the queue"
	o.Must(wait.PollUntilContextTimeout(t.Context(), time.Second, 10*time.Minute, true, func(context.Context) (bool, error) {
		// Stock gives up after 15 refusals in a row, and any change of the Deployment starts a new row.
		return time.Since(o.lastRequestOfStock()) > 90*time.Second && strings.Contains(stock.Log(), gaveUp), stock.Err()
	}))
	o.web.run("hand-back --force", 0, "Removed the label")
	o.web.awaitComplete("v2")
	harness.Equal(t, "creators", creators(o.Pods()), map[string]int{object.OurManager: 1, object.StockManager: 3})
}

// lastRequestOfStock is when stock's Deployment controller last tried anything in the namespace. Its longest back-off is 82 s.
func (o *optInScenario) lastRequestOfStock() (last time.Time) {
	for _, r := range o.Requests() {
		if r.Namespace == o.Namespace && strings.HasSuffix(r.User, ":deployment-controller") {
			last = r.Time
		}
	}
	return last
}
