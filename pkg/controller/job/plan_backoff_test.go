package job

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestBackoffUnderWrongClocks(t *testing.T) {
	const behind, ahead = time.Hour, -time.Hour
	for name, c := range map[string]struct {
		// passes are the pods that end, a second apart. The last pass is at plantest.Now.
		passes []podList
		want   time.Duration
	}{
		"a right clock":                         {[]podList{nil, {pod("a", exitedWith(1, justNow))}}, 10 * time.Second},
		"one that is ahead adds nothing":        {[]podList{nil, {pod("a", exitedWith(1, ahead))}}, 10 * time.Second},
		"nor does it after a restart":           {[]podList{{pod("a", exitedWith(1, ahead))}}, 10 * time.Second},
		"one that is behind leaves a delay":     {[]podList{nil, {pod("a", exitedWith(1, behind))}}, time.Second},
		"which doubles":                         {[]podList{nil, {pod("a", exitedWith(1, behind))}, {pod("b", exitedWith(1, behind))}}, 2 * time.Second},
		"a success excuses no later failure":    {[]podList{{pod("ok", exitedWith(0, ahead))}, {pod("a", exitedWith(1, justNow))}}, 10 * time.Second},
		"but an earlier one, whatever its time": {[]podList{{pod("a", exitedWith(1, ahead))}, {pod("ok", exitedWith(0, behind))}, nil}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var s streak
			var pods podList
			for i, ended := range c.passes {
				pods = append(pods, ended...)
				s = s.after(newJob(completions(9)), pods, plantest.Now().Add(time.Duration(i+1-len(c.passes))*time.Second))
			}
			if got := max(0, s.until().Sub(plantest.Now())); got != c.want {
				t.Errorf("got a delay of %s, want %s", got, c.want)
			}
		})
	}
}
