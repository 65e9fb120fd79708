package housekeeping

import (
	"cmp"

	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// confine logs a panic in do, so that one object cannot end the process.
func confine(logger klog.Logger, about any, do func()) (panicked bool) {
	caught := panics.Catch(do)
	if caught != nil {
		logger.Error(caught, "Housekeeping panicked; other objects are not affected", "object", about, "stack", caught.Stack)
	}
	return caught != nil
}

// confineHandler keeps a panic in changed from the informer. The event is not repeated, as later ones may have overtaken it.
func confineHandler(logger klog.Logger, changed func(old, next *Object)) func(old, next *Object) {
	return func(old, next *Object) {
		confine(logger, klog.KObj(cmp.Or(next, old)), func() { changed(old, next) })
	}
}
