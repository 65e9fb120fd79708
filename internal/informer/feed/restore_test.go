package feed

import (
	"context"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// onePodServer holds one pod. Like a real server, it is silent on a watch from the future.
type onePodServer struct {
	mu      sync.Mutex
	streams bool
	down    bool
	pod     string
	version int
	watcher *watch.RaceFreeFakeWatcher
}

// become breaks the watch, and changes what the server holds without an event.
func (s *onePodServer) become(pod string, version int, down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pod, s.version, s.down = pod, version, down
	s.watcher.Stop()
}

func (s *onePodServer) stored() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: s.pod, ResourceVersion: strconv.Itoa(s.version)}}
}

func (s *onePodServer) Resource() string { return "pods" }

func (s *onePodServer) List(_ context.Context, keep func(object.API) runtime.Object) ([]runtime.Object, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return nil, "", syscall.ECONNREFUSED
	}
	return []runtime.Object{keep(s.stored())}, strconv.Itoa(s.version), nil
}

func (s *onePodServer) Version(ctx context.Context) (string, error) {
	_, version, err := s.List(ctx, func(obj object.API) runtime.Object { return obj })
	return version, err
}

func (s *onePodServer) Watch(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return nil, syscall.ECONNREFUSED
	}
	s.watcher = watch.NewRaceFreeFake()
	if options.SendInitialEvents == nil {
		return s.watcher, nil
	}
	if !s.streams {
		return nil, syscall.ENOTSUP
	}
	if !versions.Older(strconv.Itoa(s.version), options.ResourceVersion) {
		end := s.stored()
		end.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
		s.watcher.Add(s.stored())
		s.watcher.Action(watch.Bookmark, end)
	}
	return s.watcher, nil
}

func TestListsAgainAfterARestore(t *testing.T) {
	for name, c := range map[string]struct {
		outage  bool
		version int
		want    string
	}{
		"versions went back":                  {version: 50, want: "restored"},
		"versions caught up during an outage": {outage: true, version: 150, want: "restored"},
		"a watch that timed out is resumed":   {version: 150, want: "first"},
	} {
		for _, streams := range []bool{false, true} {
			t.Run(name+"/streams="+strconv.FormatBool(streams), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					server := &onePodServer{streams: streams, pod: "first", version: 100}
					pods := NewStandalone(klog.Logger{}, server, nil, func(informer.Change[*corev1.Pod]) {})
					go pods.Run(klog.NewContext(t.Context(), klog.Logger{}))
					time.Sleep(time.Minute)
					if c.outage {
						server.become("first", 100, true)
						time.Sleep(time.Minute)
					}
					server.become("restored", c.version, false)
					time.Sleep(2 * time.Minute)
					if got := pods.All(); len(got) != 1 || got[0].Name != c.want {
						t.Errorf("the cache holds %v, want %s", got, c.want)
					}
				})
			})
		}
	}
}
