package integration

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	chaosSeed  = 1
	chaosKills = 50
	// chaosSize is the number of replicas, of nodes, and of completions.
	chaosSize        = 3
	chaosParallelism = 2
	// Most reads are a new manager's first lists, and spoiling many of those would only make it slow to start.
	spoiledWrites, spoiledReads = 0.25, 0.01
)

// chaos keeps every kind at work while the manager's requests fail and it is killed.
type chaos struct {
	*harness.Proxied

	t      *testing.T
	random *rand.Rand
	faults faultproxy.Rule
	// The workloads in rolling get new images, and those in replicators lose pods.
	rolling, replicators []client.Object
	jobs                 []*batchv1.Job
	cronJob              *batchv1.CronJob
	run                  *batchv1.Job
	strangers            harness.Pods
}

func TestChaosCostsNoPod(t *testing.T) {
	if harness.NotForStock(t, "stock creates surplus pods when replies are lost") {
		return
	}
	c := newChaos(t)
	manager := c.StartManager()
	c.createWorkloads()
	c.Crash(manager)
	c.holdInvariants()

	for round := range chaosKills {
		c.giveWork(round)
		c.liveAndDie()
	}
	c.Proxy.SetRule(c.faults)
	c.StartManager()
	c.expireWatches()
	c.restartAPIServer()

	c.expectConvergence()
	c.expectSilence()
	for _, fault := range []faultproxy.Fault{
		faultproxy.Throttle, faultproxy.Fail, faultproxy.Lose, faultproxy.Expire, faultproxy.StoreThenTimeOut, faultproxy.StoreThenHangUp,
	} {
		harness.Equal(t, fmt.Sprintf("%q was tried", fault), c.Proxy.Injected()[fault] > 0, true)
	}
	t.Logf("%d pods; requests by fault: %v", len(c.History().Created), c.Proxy.Injected())
}

func newChaos(t *testing.T) *chaos {
	c := &chaos{Proxied: harness.NewProxied(t), t: t, random: rand.New(rand.NewPCG(chaosSeed, 1))}
	writes, reads := faultproxy.Random(chaosSeed, spoiledWrites), faultproxy.Random(chaosSeed, spoiledReads)
	c.faults = func(r faultproxy.Request) faultproxy.Fault {
		if r.Namespace == c.Namespace {
			return writes(r)
		}
		return reads(r)
	}
	c.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if jobIndexOf(pod) == "1" {
			return simnode.Exit(1)
		}
		return simnode.Fate{}
	})
	return c
}

func (c *chaos) createWorkloads() {
	c.AddNodes(chaosSize)
	rolling, recreate := harness.Deployment("rolling", chaosSize), harness.Deployment("recreate", chaosSize)
	rolling.Spec.Strategy.RollingUpdate = updateBounds{maxSurge: "1", maxUnavailable: "1"}.forDeployment()
	recreate.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	surging, stateful := harness.DaemonSet("surging", c.OnOwnNodes()), harness.StatefulSet("stateful", chaosSize)
	surging.Spec.UpdateStrategy.RollingUpdate = updateBounds{maxSurge: "1", maxUnavailable: "0"}.forDaemonSet()
	stateful.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{harness.Claim("data")}
	c.rolling = []client.Object{rolling, recreate, surging, stateful, harness.DaemonSet("daemon", c.OnOwnNodes())}
	c.replicators = []client.Object{harness.ReplicaSet("rs", chaosSize), harness.ReplicationController("rc", chaosSize)}

	// Each stranger matches a selector, but has another controller. It is never scheduled, so nothing else changes it.
	for _, object := range append(c.replicators, c.rolling...) {
		stranger := harness.Pod(object.GetName()+"-7", object.GetName())
		stranger.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Other", Name: "other", UID: "other", Controller: new(true)}}
		stranger.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "never"}}
		c.Create(stranger, object)
		c.strangers = append(c.strangers, stranger)
	}
	c.awaitWorkloads()
}

func distinct(pods harness.Pods, key func(*corev1.Pod) string) int {
	keys := map[string]bool{}
	for _, pod := range pods {
		keys[key(pod)] = true
	}
	return len(keys)
}

func (c *chaos) holdInvariants() {
	keepWithin := func(name string, b podBounds) {
		c.Always(fmt.Sprintf("%s has at least %d ready pods and at most %d active", name, b.minReady, b.maxActive), func(pods harness.Pods) bool {
			return len(podsOf(pods, name).Ready()) >= b.minReady && len(podsOf(pods, name).Active()) <= b.maxActive
		})
	}
	keepWithin("rs", podBounds{maxActive: chaosSize})
	keepWithin("rc", podBounds{maxActive: chaosSize})
	keepWithin("recreate", podBounds{maxActive: chaosSize})
	keepWithin("rolling", podBounds{minReady: chaosSize - 1, maxActive: chaosSize + 1})
	keepWithin("stateful", podBounds{minReady: chaosSize - 1, maxActive: chaosSize})
	keepWithin("daemon", podBounds{minReady: chaosSize - 1, maxActive: chaosSize})
	keepWithin("surging", podBounds{minReady: chaosSize, maxActive: chaosSize + 1})
	c.Always("Recreate runs one version", func(pods harness.Pods) bool {
		return distinct(podsOf(pods, "recreate").Unfinished(), harness.ImageOf) <= 1
	})
	c.Always("one daemon pod on a node", func(pods harness.Pods) bool { return mostOnOneNode(podsOf(pods, "daemon").Unfinished()) <= 1 })
	c.Always("one or two surging pods on each node", func(pods harness.Pods) bool {
		surging := podsOf(pods, "surging")
		return mostOnOneNode(surging.Active()) <= 2 && distinct(surging.Ready(), apimodel.NodeOf) == chaosSize
	})
	c.Always("one pod for each StatefulSet claim", func(pods harness.Pods) bool {
		stateful := podsOf(pods, "stateful")
		return distinct(stateful, func(pod *corev1.Pod) string { return pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName }) == len(stateful)
	})
	c.Always("Jobs keep to their parallelism", func(pods harness.Pods) bool {
		for _, active := range countByApp(pods.Active().Where(func(pod *corev1.Pod) bool { return pod.Labels[batchv1.JobNameLabel] != "" })) {
			if active > chaosParallelism {
				return false
			}
		}
		return true
	})
	c.Always("strangers are untouched", func(pods harness.Pods) bool {
		for _, stranger := range c.strangers {
			if now := pods.Named(stranger.Name); now == nil || now.ResourceVersion != stranger.ResourceVersion {
				return false
			}
		}
		return true
	})
}

func (c *chaos) setImage(image string, objects ...client.Object) {
	for _, object := range objects {
		c.Edit(object, func() { harness.Image(image)(templateOf(object)) })
	}
}

func (c *chaos) giveWork(round int) {
	if round%2 == 0 {
		c.setImage(fmt.Sprint("round-", round), c.rolling[round/2%len(c.rolling)])
	}
	if round%5 == 0 {
		job := harness.Job(fmt.Sprint("job-", round), chaosSize, chaosParallelism)
		if round%10 == 0 {
			job.Spec.CompletionMode, job.Spec.BackoffLimitPerIndex = new(batchv1.IndexedCompletion), new(int32(0))
		}
		c.Create(job)
		c.jobs = append(c.jobs, job)
	}
	if round == chaosKills/2 {
		cronJob, due := overdueCronJob(c.Scenario, func(spec *batchv1.CronJobSpec) { spec.JobTemplate.Spec.TTLSecondsAfterFinished = new(int32(0)) })
		c.cronJob, c.run = cronJob, runJob(due)
		resumeCronJob(c.Scenario, c.cronJob)
	}
	for _, resource := range laggingResources() {
		c.Proxy.SetLag(resource, time.Duration(c.random.IntN(2)*c.random.IntN(400))*time.Millisecond)
	}
}

// stir deletes a pod of a replicator that has all its pods, so that the manager has something to write.
func (c *chaos) stir() {
	if pods := podsOf(c.Pods(), c.replicators[c.random.IntN(len(c.replicators))].GetName()).Active(); len(pods) == chaosSize {
		c.Delete(pods[0])
	}
}

// liveAndDie starts a manager and kills it as one of its writes arrives, so that it never learns the outcome.
func (c *chaos) liveAndDie() {
	manager, writesLeft := c.StartManager(), 1+c.random.IntN(30)
	c.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.WritesIn(c.Namespace) {
			if writesLeft--; writesLeft == 0 {
				_ = manager.Signal(syscall.SIGKILL) // How it ended is checked below.
			}
		}
		return c.faults(r)
	})
	c.Eventually("the manager's last write", func() bool {
		c.stir()
		return manager.Err() != nil
	})
	if manager.Wait().Exited() {
		c.t.Fatal(manager.Err())
	}
	c.Crash(manager)
}

// expireWatches has the server refuse to resume watches, in the middle of rollouts.
func (c *chaos) expireWatches() {
	c.Settle(&batchv1.CronJob{})
	c.setImage("expiry", c.rolling...)
	expired, before := map[string]bool{}, c.Proxy.Injected()[faultproxy.Expire]
	c.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.Verb == "watch" && !expired[r.Resource] {
			expired[r.Resource] = true
			return faultproxy.Expire
		}
		return c.faults(r)
	})
	c.Proxy.BreakWatches()
	c.Eventually("a watch to expire", func() bool { return c.Proxy.Injected()[faultproxy.Expire] > before })
	c.awaitWorkloads()
}

// restartAPIServer lets no write through until the scenario's own pod watch is back. That
// watch lists anew, and would show the invariants a mix of older and newer pods.
func (c *chaos) restartAPIServer() {
	c.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.WritesIn(c.Namespace) {
			return faultproxy.Fail
		}
		return faultproxy.None
	})
	c.setImage("restart", c.rolling...)
	c.giveWork(chaosKills)
	c.stir()
	c.History()
	c.Must(c.ControlPlane.RestartAPIServer(c.Context()))
	c.History()
	c.Proxy.SetRule(nil)
}

func (c *chaos) awaitWorkloads() {
	for _, object := range append(c.replicators, c.rolling...) {
		awaitRolledOut(c.Scenario, object, chaosSize)
	}
}

func (c *chaos) expectConvergence() {
	c.awaitWorkloads()
	for _, job := range c.jobs {
		want := jobCompleted(podCounts{succeeded: chaosSize})
		if job.Spec.BackoffLimitPerIndex != nil {
			want = jobFailed(batchv1.JobReasonFailedIndexes, podCounts{succeeded: chaosSize - 1, failed: 1})
		}
		awaitJobEnd(c.t, c.Scenario, job, want)
		harness.Equal(c.t, "pods created for "+job.Name, len(c.History().Created.OwnedBy(job)), chaosSize)
	}
	// With no garbage collector, an expired Job stays in deletion.
	c.Await(c.run, "its time to live to pass", func() bool { return c.run.DeletionTimestamp != nil })
	c.Await(c.cronJob, "no active run", func() bool { return len(c.cronJob.Status.Active) == 0 })
	harness.Equal(c.t, "pods of the CronJob", len(podsOf(c.History().Created, c.cronJob.Name)), 1)
	harness.Equal(c.t, "pods with a finalizer", c.Pods().Where(hasJobFinalizer).Names(), nil)
}

func (c *chaos) expectSilence() {
	for _, resource := range laggingResources() {
		c.Proxy.SetLag(resource, 0)
	}
	settleEveryKind(c.Private)
	before := len(c.Writes())
	settleEveryKind(c.Private)
	harness.Equal(c.t, "writes at rest", c.Writes()[before:], nil)
}

func laggingResources() []string {
	return []string{"pods", "replicasets", "jobs", "controllerrevisions", "persistentvolumeclaims", "statefulsets", "daemonsets"}
}
