package catalog

import (
	"slices"
	"strings"
	"testing"
)

func TestHousekeepingRunsOnlyIfNamed(t *testing.T) {
	for list, want := range map[string]struct{ ours, likeStock bool }{
		"":                                   {likeStock: true},
		"*":                                  {likeStock: true},
		"job":                                {},
		"* garbagecollector":                 {ours: true, likeStock: true},
		"garbage-collector-controller":       {ours: true, likeStock: true},
		"* -garbagecollector":                {},
		"-garbagecollector garbagecollector": {},
	} {
		collects := func(selected []Definition, err error) bool {
			if err != nil {
				t.Fatal(err)
			}
			return slices.ContainsFunc(selected, func(d Definition) bool { return d.Called("garbagecollector") })
		}
		ours, likeStock := collects(Select(strings.Fields(list))), collects(SelectLikeStock(strings.Fields(list)))
		if ours != want.ours || likeStock != want.likeStock {
			t.Errorf("%q: got %t and %t, want %+v", list, ours, likeStock, want)
		}
	}
}

func TestNoStarStandsForAnOptionalController(t *testing.T) {
	for _, selectFrom := range []func([]string) ([]Definition, error){Select, SelectLikeStock} {
		for list, want := range map[string]int{"": 0, "*": 0, "* -endpoint": 0, "* endpoint": 1, "endpointslice endpoints-controller": 2} {
			selected, err := selectFrom(strings.Fields(list))
			if got := len(slices.DeleteFunc(selected, func(d Definition) bool { return d.Group != OptionalGroup })); got != want || err != nil {
				t.Errorf("%q turns on %d optional controllers (%v), want %d", list, got, err, want)
			}
		}
	}
}
