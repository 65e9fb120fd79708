package housekeeping

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"

	"k8s.io/klog/v2"
)

var errPanicked = errors.New("panicked")

// confine turns a panic in do into a log entry and an error, so that one object cannot end the process.
func confine(logger klog.Logger, about any, do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanicked, cause)
			logger.Error(err, "Housekeeping panicked; other objects are not affected", "object", about, "stack", string(debug.Stack()))
		}
	}()
	return do()
}

// confineHandler keeps a panic in changed from the informer. The event is not repeated, as later ones may have overtaken it.
func confineHandler(logger klog.Logger, changed func(old, next *Object)) func(old, next *Object) {
	return func(old, next *Object) {
		_ = confine(logger, klog.KObj(cmp.Or(next, old)), func() error { // It has been logged.
			changed(old, next)
			return nil
		})
	}
}
