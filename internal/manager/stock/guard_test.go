package stock

import (
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

func TestLogNamesThePodThatHoldsUsBackNow(t *testing.T) {
	var lines []string
	logger := funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{})
	g := NewGuard(logger, []catalog.Definition{deployments()}, nil, func(...metrics.Registerable) {})
	g.note(func(s *sightings) { s.sawLease("active_1", time.Hour, time.Now()) })
	// Pods are listed in any order.
	for _, node := range []string{"standby", "active", "active"} {
		g.note(func(s *sightings) { s.sawPod(instanceOn(node, "")) })
	}
	if log := strings.Join(lines, "\n"); strings.Count(log, "by the flags of pod stock-active") != 1 {
		t.Errorf("the log does not name the active pod once:\n%s", log)
	}
}
