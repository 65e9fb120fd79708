package stock

import (
	"strings"
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

func TestWhichFlagsAreInherited(t *testing.T) {
	const flag, dead = "--terminated-pod-gc-threshold", time.Hour
	differing := []instance{instanceOn("a", flag+"=1"), instanceOn("b", flag+"=0")}
	for name, tc := range map[string]struct {
		instances []instance
		holder    string
		silence   time.Duration
		want      string
	}{
		"the active pod's":          {instances: differing, holder: "b_1", want: flag + "=0"},
		"the last active pod's":     {instances: differing, holder: "b_1", silence: dead, want: flag + "=0"},
		"no telling which is":       {instances: differing, holder: "c_1", want: "stock-a and stock-b differ"},
		"which needs no telling":    {instances: []instance{instanceOn("a", flag+"=1"), instanceOn("b", flag+" 1")}, holder: "c_1", want: flag + "=1"},
		"the last of two":           {instances: []instance{instanceOn("a", flag+"=1 "+flag+"=2")}, want: flag + "=2"},
		"none in a script's remark": {instances: []instance{instanceOn("a", flag+"=0\n# was: "+flag+"=1")}, want: flag + "=0"},
		"a variable":                {instances: []instance{instanceOn("a", flag+"=$(KEPT)")}, want: "cannot be taken over"},
	} {
		start := time.Unix(0, 0)
		s := sightings{instances: map[string]instance{}, confirmedUnrenewedAt: start.Add(tc.silence)}
		s.sawLease(tc.holder, time.Minute, start)
		for _, i := range tc.instances {
			s.sawPod(i)
		}
		selected, err := catalog.Select([]string{"podgc"})
		if err != nil {
			t.Fatal(err)
		}
		inherited, _ := s.inheritance(selected[0], nil, start.Add(tc.silence))
		got := strings.Join(inherited.Words(), " ")
		if err := inherited.Apply(selected[0], nil); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
