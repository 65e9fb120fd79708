package inspect

import (
	"context"
	"fmt"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// inheritFlags gives a controller the flags that the manager would take from stock. The note, if there is one, tells the user.
func (s *snapshot) inheritFlags(ctx context.Context, controller catalog.Definition, given catalog.FlagValues) (note string, err error) {
	if len(controller.Flags.All()) == 0 {
		return "", nil
	}
	if err := s.managers.load(ctx, s.source); err != nil {
		return "", err
	}
	inherited := s.managers.glance(s.now).Inheritance(controller, given)
	if words := inherited.Words(); len(words) > 0 {
		note = fmt.Sprintf("Taken from pod %s: %s.", inherited.Pod, strings.Join(words, " "))
	} else if s.managers.podsForbidden {
		note = "The pods in kube-system may not be listed, so the flags of " + object.StockManager + " are not known."
	}
	return note, inherited.Apply(controller, given)
}
