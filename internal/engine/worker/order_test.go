package worker

import (
	"slices"
	"strings"
	"testing"
)

func TestChangesOvertakeTheBacklogWithoutStarvingIt(t *testing.T) {
	queue := NewQueue[string]("", nil)
	defer queue.ShutDown()
	queue.addBacklog(strings.Fields("a b c"))
	for key := range strings.FieldsSeq("1 b 2 3 4 5 6 7 8") {
		queue.Add(key)
	}

	var got []string
	for queue.Len() > 0 {
		key, _ := queue.Get()
		got = append(got, key)
	}
	if want := strings.Fields("1 b 2 3 4 5 6 7 a 8 c"); !slices.Equal(got, want) {
		t.Errorf("order %v, want %v", got, want)
	}
}
