package worker

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/util/workqueue"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func TestChangesOvertakeTheBacklogWithoutStarvingIt(t *testing.T) {
	storage := &order{inBacklog: map[object.Key]bool{}}
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[object.Key]{Queue: storage})
	defer queue.ShutDown()
	add := func(names string) {
		for name := range strings.FieldsSeq(names) {
			queue.Add(object.Key{Name: name})
		}
	}
	storage.fill(func() { add("a b c") })
	add("1 b 2 3 4 5 6 7 8")

	var got []string
	for queue.Len() > 0 {
		key, _ := queue.Get()
		got = append(got, key.Name)
	}
	if want := strings.Fields("1 b 2 3 4 5 6 7 a 8 c"); !slices.Equal(got, want) {
		t.Errorf("order %v, want %v", got, want)
	}
}
