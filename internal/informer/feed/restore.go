package feed

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// ListAgainAfterRestore returns a source for one informer that survives a restore of etcd to an older backup.
// The server accepts a watch from a version that it has yet to reach, and says nothing until it does, so a plain
// informer would keep objects that are gone and miss new ones.
//
// Every list is of the present. A watch is resumed only if the server answers at the first try, and has reached its
// version: while the server was out of reach, it may have been restored and have passed that version again.
func ListAgainAfterRestore(lw *toolscache.ListWatch) *toolscache.ListWatch {
	source := &restorable{source: lw}
	return &toolscache.ListWatch{ListWithContextFunc: source.list, WatchFuncWithContext: source.watch}
}

type restorable struct {
	source *toolscache.ListWatch
	// justListed spares the watch that follows a list the check of its version.
	justListed atomic.Bool
}

func (r *restorable) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	options.ResourceVersion, options.ResourceVersionMatch = "", ""
	list, err := r.source.ListWithContext(ctx, options)
	r.justListed.Store(err == nil)
	return list, err
}

func (r *restorable) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	justListed := r.justListed.Swap(false)
	if options.SendInitialEvents != nil && *options.SendInitialEvents {
		options.ResourceVersion = "" // This is a list, streamed.
		return r.source.WatchWithContext(ctx, options)
	}
	if !justListed {
		if err := r.checkReached(ctx, options.ResourceVersion); err != nil {
			return nil, listAgain(err)
		}
	}
	watcher, err := r.source.WatchWithContext(ctx, options)
	if _, answered := errors.AsType[*apierrors.StatusError](err); err != nil && !answered {
		return nil, listAgain(err)
	}
	return watcher, err
}

// checkReached fails unless the server is at version or beyond.
func (r *restorable) checkReached(ctx context.Context, version string) error {
	ctx, cancel := context.WithTimeout(ctx, apiclient.RequestTimeout)
	defer cancel()
	page, err := r.source.ListWithContext(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	list, err := meta.ListAccessor(page)
	if err != nil {
		return err
	}
	if present := list.GetResourceVersion(); versions.Older(present, version) {
		return fmt.Errorf("the server went back from version %s to %s", version, present)
	}
	return nil
}

// listAgain is the answer that makes a reflector give up its version.
func listAgain(cause error) error {
	return apierrors.NewResourceExpired("cannot resume the watch: " + cause.Error())
}
