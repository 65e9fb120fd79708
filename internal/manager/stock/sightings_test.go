package stock

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

func deployments() catalog.Definition {
	return catalog.Definition{Name: "deployment-controller", Alias: "deployment", Owns: object.Deployment}
}

func instanceOn(node, flags string) instance {
	return instanceOf(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "stock-" + node},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Command: []string{"sh", "-c", "kube-controller-manager " + flags}}}},
	})
}

func TestStocksStarRunsWhatOursDoesNot(t *testing.T) {
	collector := catalog.Definition{Name: "garbage-collector-controller", Alias: "garbagecollector", Group: catalog.HousekeepingGroup}
	for flags, want := range map[string]bool{"": true, "--controllers=*": true, "--controllers=*,-garbagecollector": false} {
		seen := sightings{instances: map[string]instance{}}
		seen.sawPod(instanceOn("a", flags))
		if held := seen.hold(collector, time.Time{}) != (Hold{}); held != want {
			t.Errorf("with stock's flags %q, held is %t, want %t", flags, held, want)
		}
	}
}

func TestWhichStockCounts(t *testing.T) {
	const off, leaseDuration = "--controllers=*,-deployment", 15 * time.Second
	mixed := []instance{instanceOn("a", off), instanceOn("b", "")}
	for name, tc := range map[string]struct {
		instances    []instance
		holder       string
		silence      time.Duration
		blind        bool
		held, warned bool
	}{
		"no stock":                          {},
		"no flag means all":                 {instances: []instance{instanceOn("a", "")}, holder: "a_1", held: true},
		"turned off by alias":               {instances: []instance{instanceOn("a", off)}, holder: "a_1"},
		"turned off by name, in two words":  {instances: []instance{instanceOn("a", "--controllers '-deployment-controller,*'")}, holder: "a_1"},
		"a repeated flag adds up":           {instances: []instance{instanceOn("a", "--controllers=job --controllers=deployment")}, holder: "a_1", held: true},
		"the first mention decides":         {instances: []instance{instanceOn("a", "--controllers=deployment,-deployment")}, holder: "a_1", held: true},
		"a standby only earns a warning":    {instances: mixed, holder: "a_1", warned: true},
		"the standby takes the lease":       {instances: mixed, holder: "b_1", held: true},
		"the hostname has a domain":         {instances: mixed, holder: "A.example.com_1", warned: true},
		"an unknown holder makes all count": {instances: mixed, holder: "c_1", held: true},
		"so does no lease":                  {instances: mixed, held: true},
		"a holder that is restarting":       {instances: mixed, holder: "b_1", silence: leaseDuration + time.Second, held: true},
		"a dead holder":                     {instances: mixed, holder: "b_1", silence: leaseDurationsUntilDead * leaseDuration, warned: true},
		"a holder that we cannot see":       {instances: mixed, holder: "b_1", silence: time.Hour, blind: true, held: true},
		"one without election always acts":  {instances: []instance{instanceOn("a", off), instanceOn("b", "--leader-elect=false")}, holder: "a_1", held: true},
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Unix(0, 0)
			s := sightings{instances: map[string]instance{}}
			s.sawLease(tc.holder, leaseDuration, start)
			for _, i := range tc.instances {
				s.sawPod(i)
			}
			now := start.Add(tc.silence)
			if !tc.blind {
				s.confirmedUnrenewedAt = now
			}
			hold, enabledStandbys := s.hold(deployments(), now), s.enabledStandbys([]catalog.Definition{deployments()}, now)
			if (hold != Hold{}) != tc.held || (len(enabledStandbys) > 0) != tc.warned {
				t.Errorf("hold %+v and warning about %v; want held=%t, warned=%t", hold, enabledStandbys, tc.held, tc.warned)
			}
		})
	}
}

func TestVariablesMakeStocksFlagsUnknown(t *testing.T) {
	const off = "--controllers=*,-deployment "
	for flags, want := range map[string]struct{ leader, standby bool }{
		"--controllers=$(VAR)":                        {leader: true},
		"--controllers $VAR":                          {leader: true},
		`--controllers="-deployment,${MORE}"`:         {leader: true},
		"--controllers=`cat /etc/list`":               {leader: true},
		off + "$(EXTRA_ARGS)":                         {leader: true, standby: true},
		off + "--leader-elect $ARGS":                  {leader: true, standby: true},
		off + "--$(NAME)=deployment":                  {leader: true, standby: true},
		"--leader_elect=$(ELECT)":                     {leader: true, standby: true},
		"--leader-elect-resource-name=$(LEASE)":       {leader: true, standby: true},
		off + "--leader-elect=$(ELECT)":               {},
		off + "--cluster-name=$(NAME)":                {},
		off + "--kubeconfig $CONF >/var/log/$POD.log": {},
		off + `"$@"`:                                  {},
	} {
		for holder, want := range map[string]bool{"a_1": want.leader, "b_1": want.standby} {
			s := sightings{instances: map[string]instance{}}
			s.sawLease(holder, time.Minute, time.Unix(0, 0))
			s.sawPod(instanceOn("a", flags))
			s.sawPod(instanceOn("b", off))
			if hold := s.hold(deployments(), time.Unix(0, 0)); hold.everywhere() != want {
				t.Errorf("with %s on a and the lease held by %s: %+v, want held=%t", flags, holder, hold, want)
			}
		}
	}
}

func TestDeletedMirrorPodCountsWhileItsProcessLeads(t *testing.T) {
	start := time.Unix(0, 0)
	s := sightings{instances: map[string]instance{}}
	s.sawLease("a_1", time.Minute, start)
	s.sawPod(instanceOn("a", ""))
	s.lostPod("stock-a")
	if s.hold(deployments(), start) == (Hold{}) {
		t.Error("not held while the lease is fresh")
	}
	if hold := s.hold(deployments(), start.Add(time.Minute)); hold != (Hold{}) {
		t.Errorf("still held after the lease ran out: %+v", hold)
	}
}
