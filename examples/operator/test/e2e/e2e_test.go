// Package e2e tests the operator as it is deployed. In examples/operator:
//
//	go build -o bin/manager .
//	testcluster run --fates fates -- sh -c 'kubectl apply -k config/default && go test ./test/e2e'
package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

const (
	operator = "--namespace=operator-system deployment/operator-controller-manager"
	itsPods  = "--namespace=operator-system pods --selector=control-plane=controller-manager"
)

func kubectl(input, args string) (string, error) {
	command := exec.Command("kubectl", strings.Fields(args)...)
	command.Stdin = strings.NewReader(input)
	printed, err := command.CombinedOutput()
	return string(printed), err
}

func must(t *testing.T, args string) {
	t.Helper()
	if printed, err := kubectl("", args); err != nil {
		t.Fatalf("kubectl %s: %v: %s", args, err, printed)
	}
}

// await repeats a command until it prints what is wanted. It gives up as soon as the operator logs that it lacks a right.
func await(t *testing.T, input, args, want string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		printed, _ := kubectl(input, args) // The error is in what it prints.
		if strings.Contains(printed, want) {
			return
		}
		if log, _ := kubectl("", "logs --tail=20 "+operator); strings.Contains(log, "is forbidden") || time.Now().After(deadline) {
			t.Fatalf("kubectl %s prints %q, want %q. The operator's log:\n%s", args, printed, want, log)
		}
	}
}

func app(name, image string) string {
	return `{"apiVersion": "example.com/v1", "kind": "App", "metadata": {"name": "` + name + `"}, "spec": {"image": "` + image + `", "checkImage": "check:1"}}`
}

func expectReconciled(t *testing.T, name string) {
	t.Helper()
	await(t, app(name, "shop:1"), "create --filename=-", "created")
	await(t, "", "get apps.example.com/"+name+" --output=jsonpath={.status.available},{.status.check}", "true,Complete")
}

func TestOperator(t *testing.T) {
	if context, _ := kubectl("", "config current-context"); context != "testcluster\n" {
		t.Fatalf("this suite deletes pods, so run it under testcluster run, and not in the context %q", context)
	}
	must(t, "rollout status --timeout=2m "+operator)

	t.Log("Its webhook refuses a bad App, and it reconciles a good one")
	await(t, app("bad", "shop:latest"), "create --filename=-", "must name a version")
	expectReconciled(t, "first")
	await(t, "", "logs "+operator, "acquired lease")

	t.Log("Its container is restarted, and the earlier log is kept")
	_, _ = kubectl("kill 1\n", "exec --stdin "+operator+" -- sh -s") // The shell may die with the container.
	await(t, "", "get "+itsPods+" --output=jsonpath={..restartCount},{..ready}", "1,true")
	await(t, "", "logs --previous "+operator, "Stopping and waiting for webhooks")
	expectReconciled(t, "second")

	t.Log("Its pod is replaced")
	must(t, "delete "+itsPods)
	expectReconciled(t, "third")
}
