//go:build helm

package integration

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// helm runs the program that HELM names, or else the one on the PATH.
func (w *steppedWorkload) helm(args string) error {
	w.t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("HELM"), "helm"))
	w.Must(err)
	command := exec.CommandContext(w.t.Context(), program, append(strings.Fields(args), "-n", w.Namespace)...)
	command.Env = []string{"HOME=" + w.t.TempDir(), "KUBECONFIG=" + w.Kubeconfig()}
	printed, err := command.CombinedOutput()
	w.t.Logf("helm %s\n%s", args, printed)
	return err
}

func installChart(t *testing.T) *steppedWorkload {
	w := newSteppedWorkload(t, harness.New(t), kindDeployment, nil)
	w.Must(w.helm("install web testdata/chart --wait"))
	w.Get(w.object)
	w.awaitComplete("v1")
	return w
}

func TestHelmWaitsThroughTimedSteps(t *testing.T) {
	w := installChart(t)
	began := time.Now()
	w.Must(w.helm("upgrade web testdata/chart --wait --set image=v2"))
	// Helm 3 is content with replicas - maxUnavailable, which is more than the last listed step has.
	if updated, took := len(w.Pods().Ready().WithImage("v2")), time.Since(began); updated < 3 || took < 10*time.Second {
		t.Errorf("helm has returned after %s, with %d pods updated", took, updated)
	}
	w.awaitHold("step 2 of 2")
}

func TestHelmAtomicEndsOnTheOldVersion(t *testing.T) {
	w := installChart(t)
	w.Always("one bad pod at most, beside three that serve", func(pods harness.Pods) bool {
		return len(pods.Active().WithImage("typo")) <= 1 && len(pods.Ready()) >= 3
	})
	// The rollback has these steps too, and would time out if it took them.
	w.Must(w.helm("upgrade web testdata/chart --wait --set steps=1:1h"))
	if w.helm("upgrade web testdata/chart --atomic --timeout 30s --set steps=1:1h,image=typo,progressDeadlineSeconds=5") == nil {
		t.Error("helm reports success")
	}
	w.AwaitEvent(w.object, "RolloutAborted", "has timed out at step 1 of 1")
	w.awaitComplete("v1")
	w.Get(w.object)
	harness.Equal(t, "the image in the spec", w.template().Spec.Containers[0].Image, "v1")
}
