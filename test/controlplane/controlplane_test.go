package controlplane

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

const parentRole = "CONTROLPLANE_TEST_PARENT"

// TestMain doubles as the process that TestChildrenDieWithTheirParent kills.
func TestMain(m *testing.M) {
	if os.Getenv(parentRole) == "" {
		os.Exit(m.Run())
	}
	c, err := startForTest(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Println(c.reaper.Dir, c.Etcd.Socket(), c.APIServer.HostPort())
	_, _ = io.Copy(io.Discard, os.Stdin)
	runtime.KeepAlive(c)
}

func startForTest(ctx context.Context) (*ControlPlane, error) {
	programs, err := FindPrograms(ctx)
	if err != nil {
		return nil, err
	}
	return Start(ctx, Options{Programs: programs, Audit: true})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	poll := func(context.Context) (bool, error) { return holds(), nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, poll); err != nil {
		t.Fatalf("waiting for %s: %v", what, err)
	}
}

func TestChildrenDieWithTheirParent(t *testing.T) {
	t.Parallel()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env, parent.Stderr = append(os.Environ(), parentRole+"=1"), os.Stderr
	_, err := parent.StdinPipe()
	must(t, err)
	stdout, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	dir, servers := strings.Fields(line)[0], strings.Fields(line)[1:]
	listening := func(address string) bool {
		conn, err := net.Dial(map[bool]string{true: "unix", false: "tcp"}[filepath.IsAbs(address)], address)
		return err == nil && conn.Close() == nil
	}
	if !listening(servers[0]) || !listening(servers[1]) {
		t.Fatalf("the servers at %v are not up", servers)
	}

	must(t, parent.Process.Kill())
	_ = parent.Wait()

	eventually(t, "the servers to end", func() bool { return !slices.ContainsFunc(servers, listening) })
	eventually(t, "their files to go", func() bool {
		_, err := os.Stat(dir)
		return os.IsNotExist(err)
	})
}

func TestStartOutlivesATakenPort(t *testing.T) {
	t.Parallel()
	found, err := FindPrograms(t.Context())
	must(t, err)
	programs := Programs(t.TempDir())
	// envtest asks for --help first, which must not use up the failure.
	failsOnce := fmt.Sprintf(`#!/bin/sh
if [ "$1" = --help ] || [ -e "$0.ran" ]; then exec %q "$@"; fi
: >"$0.ran"
echo 'bind: address already in use'
exit 1
`, found.path("etcd"))
	must(t, os.WriteFile(programs.path("etcd"), []byte(failsOnce), 0o700))
	must(t, os.Symlink(found.path("kube-apiserver"), programs.path("kube-apiserver")))

	c, err := Start(t.Context(), Options{Programs: programs})
	must(t, err)
	must(t, c.Stop())
}

func TestRequestsTellDenialsFromOtherRefusals(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c, err := startForTest(ctx)
	must(t, err)
	t.Cleanup(func() { must(t, c.Stop()) })
	config, _, err := c.AddUser("system:serviceaccount:kube-system:replicaset-controller", "system:serviceaccounts:kube-system")
	must(t, err)
	pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods(metav1.NamespaceDefault)
	create := func(name, account string, owners ...metav1.OwnerReference) {
		_, _ = pods.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: owners},
			Spec:       corev1.PodSpec{ServiceAccountName: account, Containers: []corev1.Container{{Name: "main", Image: "v1"}}},
		}, metav1.CreateOptions{})
	}

	create("allowed", "default")
	create("no-account", "missing")
	create("foreign-owner", "default", metav1.OwnerReference{APIVersion: "batch/v1", Kind: "Job", Name: "j", UID: "j", BlockOwnerDeletion: new(true)})
	_, _ = pods.Get(ctx, "allowed", metav1.GetOptions{})

	var got []string
	eventually(t, "four requests in the log", func() bool {
		requests, err := c.Requests()
		must(t, err)
		got = nil
		for _, r := range requests {
			got = append(got, fmt.Sprintf("%s %s %s/%s %d denied=%t", r.Verb, r.Resource, r.Namespace, r.Name, r.Code, r.Denied))
		}
		return len(got) >= 4
	})
	slices.Sort(got)
	want := []string{
		"create pods default/allowed 201 denied=false",
		"create pods default/foreign-owner 403 denied=true",
		"create pods default/no-account 403 denied=false",
		"get pods default/allowed 403 denied=true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFlagsReplaceDefaults(t *testing.T) {
	got := override([]string{"--controllers=a,b", "--leader-elect=false"}, []string{"--controllers=c", "--leader-elect-lease-duration=1s"})
	if diff := cmp.Diff([]string{"--leader-elect=false", "--controllers=c", "--leader-elect-lease-duration=1s"}, got); diff != "" {
		t.Error(diff)
	}
}
