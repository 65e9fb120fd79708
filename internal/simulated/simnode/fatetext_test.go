package simnode

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func uses(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

func TestParseFate(t *testing.T) {
	oomKilled := Exit(137).WithReason("OOMKilled")
	for text, want := range map[string]Fate{
		"exit=1,after=2s":                      Exit(1).After(2 * time.Second),
		" AFTER = 2 S ,\tExit = 1, ":           Exit(1).After(2 * time.Second),
		"after=1m30s":                          Fate{}.After(90 * time.Second),
		"ready,stop=5s":                        Ready().StopsAfter(5 * time.Second),
		"NeverReady":                           NeverReady(),
		"never_ready":                          NeverReady(),
		"crash-loop":                           CrashLoop(),
		"image-pull-failure":                   ImagePullFailure(),
		"unschedulable":                        Unschedulable(),
		"evicted":                              Evicted(),
		"manual":                               LeaveAlone(),
		"oom-killed":                           oomKilled,
		"reason=oomkilled,exit=137":            oomKilled,
		`exit=2,message="No, a=b; sorry"`:      Exit(2).WithMessage("No, a=b; sorry"),
		`LOG = "One, two\nthree"`:              {log: "One, two\nthree"},
		"cpu=250m,memory=64Mi":                 Fate{}.WithUsage(uses("250m", "64Mi")),
		"CPU=250M,MEMORY=64MI":                 Fate{}.WithUsage(uses("250m", "64Mi")),
		"cpu=1.5,memory=64m":                   Fate{}.WithUsage(uses("1500m", "64M")),
		"exit=1,container=Init":                Fate{}.WithContainer("init", Exit(1)),
		"container=b,exit=1;ready;":            Ready().WithContainer("b", Exit(1)),
		"container=b,ready;container=a,exit=0": Fate{}.WithContainer("a", Exit(0)).WithContainer("b", Ready()),
	} {
		if got, err := ParseFate(text); err != nil || got != want {
			t.Errorf("%q: got %+v and the error %v, want %+v", text, got, err, want)
		}
	}
}

func TestParseFateNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		" ":                   "the fate is empty",
		"explode":             `"explode": unknown word`,
		"exit":                `"exit": want exit=CODE`,
		"exit=":               `"exit=": the value is missing`,
		"exit=256":            `"exit=256": want exit=CODE`,
		"exit=-1":             `"exit=-1": want exit=CODE`,
		"exit=1 after=2s":     `"exit=1 after=2s": want exit=CODE`,
		"after=2":             `"after=2": want a duration`,
		"stop=-1s":            `"stop=-1s": want a duration`,
		"after=1s,after=2s":   `"after=2s": it is given twice`,
		"ready,exit=1":        `"exit=1": the outcome is given already`,
		"ready=false":         `"ready=false": it takes no value`,
		"cpu=1Gi":             `"cpu=1Gi": want cores`,
		"memory=lots":         `"memory=lots": want bytes`,
		"reason=OOMKilled":    "reason=OOMKilled needs exit=CODE",
		"ready,message=hi":    `message="hi" needs an exit`,
		`exit=1,message="oh`:  "quotation mark is not closed",
		"container=a":         "container=a has no fate",
		"container=a b,ready": `"container=a b": want container=NAME`,
		"container=a,evicted": `container "a" has a fate that only a whole pod can have`,
		"exit=1;after=2s":     `"after=2s" is the second part`,
	} {
		if _, err := ParseFate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got the error %v, want %q", text, err, want)
		}
	}
}
