package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

func TestHousekeepingRunsOnlyIfNamed(t *testing.T) {
	for list, want := range map[string]struct{ ours, likeStock bool }{
		"":                                   {false, true},
		"*":                                  {false, true},
		"job":                                {false, false},
		"* garbagecollector":                 {true, true},
		"garbage-collector-controller":       {true, true},
		"* -garbagecollector":                {false, false},
		"-garbagecollector garbagecollector": {false, false},
	} {
		collects := func(selected []manager.Definition, err error) bool {
			if err != nil {
				t.Fatal(err)
			}
			return slices.ContainsFunc(selected, func(d manager.Definition) bool { return d.Called("garbagecollector") })
		}
		ours, likeStock := collects(Select(strings.Fields(list))), collects(SelectLikeStock(strings.Fields(list)))
		if ours != want.ours || likeStock != want.likeStock {
			t.Errorf("%q: got %t and %t, want %+v", list, ours, likeStock, want)
		}
	}
}
