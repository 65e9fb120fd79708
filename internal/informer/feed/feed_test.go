package feed

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// runFeed feeds a store from a server that has no pods, at the given version.
func runFeed(t *testing.T, pods *informer.Store[*slim.Pod], version func() string, open func(metav1.ListOptions) (watch.Interface, error)) *Feed {
	f := New(FromListWatch("pods", &toolscache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
			return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: version()}}, nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) { return open(options) },
	}), pods.Sink, func() {})
	go f.Run(t.Context())
	synctest.Wait()
	return f
}

func TestHandlerThatIsStuckIsAProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pods, watcher, release := new(informer.Caches).Pods(), watch.NewRaceFreeFake(), make(chan struct{})
		pods.OnChange(func(informer.Change[*slim.Pod]) { <-release })
		f := runFeed(t, pods, func() string { return "1" }, func(metav1.ListOptions) (watch.Interface, error) { return watcher, nil })
		time.Sleep(time.Minute)
		if err := f.Problem(); err != nil {
			t.Errorf("an idle watch has a problem: %v", err)
		}

		watcher.Add(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a", ResourceVersion: "2"}})
		time.Sleep(stuckAfter)

		if err := f.Problem(); err == nil || !strings.Contains(err.Error(), "pods has been stuck") {
			t.Errorf("got %v", err)
		}
		close(release)
		synctest.Wait()
		if err := f.Problem(); err != nil {
			t.Errorf("the problem outlasts its cause: %v", err)
		}
	})
}

func TestCatchUpListsAgainIfNoWatchCanTell(t *testing.T) {
	expired := apierrors.NewResourceExpired("too old")
	for name, probe := range map[string]func() (watch.Interface, error){
		"no bookmark": func() (watch.Interface, error) { return watch.NewEmptyWatch(), nil },
		"refused":     func() (watch.Interface, error) { return nil, expired },
		"compacted": func() (watch.Interface, error) {
			watcher := watch.NewRaceFreeFake()
			watcher.Error(&expired.ErrStatus)
			return watcher, nil
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var version atomic.Pointer[string]
			version.Store(new("1"))
			pods := new(informer.Caches).Pods()
			f := runFeed(t, pods, func() string { return *version.Load() }, func(options metav1.ListOptions) (watch.Interface, error) {
				if *options.TimeoutSeconds == bookmarkTimeoutSeconds {
					return probe()
				}
				return watch.NewRaceFreeFake(), nil
			})
			time.Sleep(time.Second)
			version.Store(new("9"))
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()

			if err := f.CatchUp(ctx, time.Now()); err != nil || pods.Version() != "9" {
				t.Errorf("%s: got %v at version %s", name, err, pods.Version())
			}
		})
	}
}
