package feed

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2/textlogger"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
)

func TestStandaloneServesAnyVersionsAndSurvivesAPanic(t *testing.T) {
	for _, version := range []string{"7", "opaque", ""} {
		synctest.Test(t, func(t *testing.T) {
			widget := func(name string) metav1.PartialObjectMetadata {
				return metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version}}
			}
			watcher := watch.NewRaceFreeFake()
			source := FromListWatch("widgets", &toolscache.ListWatch{
				ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
					items := []metav1.PartialObjectMetadata{widget("bad"), widget("listed")}
					return &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: version}, Items: items}, nil
				},
				WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return watcher, nil },
			})
			var log strings.Builder
			var heard []string
			logger := textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&log)))
			widgets := NewStandalone(logger, source, nil, func(change informer.Change[*metav1.PartialObjectMetadata]) {
				if change.New.Name == "bad" {
					panic("in the handler")
				}
				heard = append(heard, change.New.Name)
			})

			if err := widgets.Start(t.Context()); err != nil || len(heard) != 1 {
				t.Fatalf("version %q: Start returned %v after %q, want the first list handled", version, err, heard)
			}
			watcher.Add(new(widget("watched")))
			synctest.Wait()

			if want := []string{"listed", "watched"}; !slices.Equal(heard, want) {
				t.Errorf("version %q: heard %q, want %q", version, heard, want)
			}
			if !strings.Contains(log.String(), "in the handler") || !strings.Contains(log.String(), "standalone_test.go") {
				t.Errorf("the log lacks the panic or its stack:\n%s", &log)
			}
		})
	}
}
