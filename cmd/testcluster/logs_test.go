package main

import (
	"strings"
	"testing"
)

func TestSimulatedPodsHaveLogs(t *testing.T) {
	t.Parallel()
	_, s := up(t, "--nodes=2")
	s.run("echo", func(s shell) {
		s.must(`kubectl run hello --image=busybox --restart=Never -- sh -ec 'echo one; sleep 2 && echo two; echo three'; kubectl wait pod/hello --for=jsonpath='{.status.podIP}'`)
		s.expect(`kubectl logs --follow hello`, "^one\ntwo\nthree$")
		s.awaitField("pod/hello", "{.status.phase}", "Succeeded")
		s.expect(`kubectl logs --tail=1 --timestamps hello`, `^\d{4}-\S+Z three$`)
		s.expect(`kubectl logs --limit-bytes=5 hello`, "^one\nt$")
		s.expect(`kubectl logs --since-time=2999-01-01T00:00:00Z hello`, "^$")
		s.expect(`kubectl logs --previous hello`, "previous terminated container .* not found")
		s.expect(`kubectl run once --image=busybox --restart=Never --rm --attach -- echo hi 2>/dev/null`, "^hi\n")
	})
	s.run("fates", func(s shell) {
		s.must(`kubectl run crash --image=app --annotations='workload-controller-manager/fate=crash-loop; container=crash, log="no config\nbye"'
			kubectl run typo --image=app --annotations=workload-controller-manager/fate=image-pull-failure`)
		s.await(`kubectl logs --previous crash`, "^no config\nbye$")
		s.await(`kubectl logs typo`, "is waiting to start: ImagePullBackOff")
	})
	s.run("no process", func(s shell) {
		s.must(`kubectl run web --image=web --port=80 --expose; kubectl wait pod/web --for=condition=Ready`)
		s.expect(`kubectl exec web -- ls`, `is simulated.*fate "run"`)
		s.expect(`kubectl port-forward web :80`, `is simulated.*fate "run"`)
		s.expect(`kubectl get --raw /api/v1/namespaces/$NAMESPACE/services/web:80/proxy/`, "no process runs in the pod no-process/web")
		s.expect(`kubectl logs --follow web & kubectl delete pod web; wait; echo ended`, "ended$")
	})
}

func TestRunSaysWhichSuccessesItAssumed(t *testing.T) {
	t.Parallel()
	p := launch(t, "run", "--nodes=1", "--", "sh", "-ec", `exec >&2
		kubectl create job a --image=migrate:1; kubectl create job b --image=migrate:1; kubectl create job acted-out --image=busybox -- true
		kubectl run hook --image=tests --restart=Never --annotations=helm.sh/hook=test
		kubectl wait jobs --all --for=condition=Complete; kubectl wait pod/hook --for=jsonpath='{.status.phase}'=Succeeded`)
	p.endsWith(0, "their success was assumed", "\n  2 with the image \"migrate:1\"\n  1 with the image \"tests\"\n")
	if strings.Contains(p.stderr(), `image "busybox"`) {
		t.Errorf("a command that was acted out counts as assumed: %s", p.stderr())
	}
}
