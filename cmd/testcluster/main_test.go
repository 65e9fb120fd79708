package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/process"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

const loopback = "127.0.0.1"

// With this variable, the test binary is the command.
const beTheCommand = "BE_TESTCLUSTER"

func TestMain(m *testing.M) {
	if os.Getenv(beTheCommand) != "" {
		main()
		return
	}
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(context.Background(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		t.Fatalf("timed out waiting until %s", what)
	}
}

// running is the command, with a home and a temporary folder of its own.
type running struct {
	*exec.Cmd
	t       testing.TB
	home    string
	stdout  *bufio.Reader
	errPath string
}

func launch(t testing.TB, args ...string) *running {
	t.Helper()
	return launchWith(t, nil, args...)
}

func launchWith(t testing.TB, env []string, args ...string) *running {
	t.Helper()
	programs, err := controlplane.FindPrograms(t.Context())
	must(t, err)
	p := &running{Cmd: exec.CommandContext(t.Context(), os.Args[0], args...), t: t, home: t.TempDir(), errPath: filepath.Join(t.TempDir(), "stderr")}
	p.Env = []string{
		beTheCommand + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "TMPDIR=" + p.home,
		"KUBEBUILDER_ASSETS=" + string(programs), "TESTCLUSTER_DOWNLOAD_INDEX=",
		// These are what a pod has, as in many a CI system. Nothing listens on that port.
		"POD_NAMESPACE=ci", "KUBERNETES_SERVICE_HOST=" + loopback, "KUBERNETES_SERVICE_PORT=0",
	}
	p.Env = append(p.Env, env...)
	stderr, err := os.Create(p.errPath)
	must(t, err)
	defer stderr.Close()
	p.Stderr = stderr
	stdout, err := p.StdoutPipe()
	must(t, err)
	p.stdout = bufio.NewReader(stdout)
	must(t, p.Start())
	t.Cleanup(func() {
		_ = p.Wait() // The end of the test has killed it, if nothing else has.
		eventually(t, "no file is left", func() bool { return len(p.filesLeft()) == 0 })
	})
	return p
}

func (p *running) filesLeft() (files []string) {
	_ = filepath.WalkDir(p.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || strings.HasPrefix(entry.Name(), "testcluster-") {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func (p *running) stderr() string {
	text, err := os.ReadFile(p.errPath)
	must(p.t, err)
	return string(text)
}

func (p *running) readLine() string {
	p.t.Helper()
	line, err := p.stdout.ReadString('\n')
	if err != nil {
		p.t.Fatalf("%v: %s", err, p.stderr())
	}
	return strings.TrimSpace(line)
}

func (p *running) awaitReady() {
	p.t.Helper()
	if line := p.readLine(); line != "ready" {
		p.t.Fatalf("it printed %q, want ready", line)
	}
}

func (p *running) endsWith(code int, texts ...string) {
	p.t.Helper()
	_ = p.Wait() // ProcessState tells how.
	if got := p.ProcessState.ExitCode(); got != code {
		p.t.Errorf("%v exited with %d, want %d: %s", p.Args[1:], got, code, p.stderr())
	}
	for _, text := range texts {
		if !strings.Contains(p.stderr(), text) {
			p.t.Errorf("%v did not say %q, but: %s", p.Args[1:], text, p.stderr())
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	precious := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(precious, []byte("clusters: [{name: production}]"), 0o600))
	for args, want := range map[string]string{
		"run":                                                 "run needs a command",
		"run --nodes=-1 true":                                 "--nodes must be from 0",
		"run --controllers=all,typo true":                     `unknown controller "typo"`,
		"run --without=dns true":                              `unknown part "dns"`,
		"run --fates=testdata/crd.yaml true":                  "testdata/crd.yaml:1: ",
		"run --crds=testdata/webhook.yaml true":               "holds no CustomResourceDefinition",
		"up --webhooks=missing":                               "--webhooks: stat missing",
		"up --kubeconfig-out=" + precious:                     "testcluster did not write it",
		"run --download-version=1.3 true":                     "--download-version is 1.3, but",
		"up --apiserver-arg=--bind-address=::":                "sets --bind-address itself",
		"up --apiserver-arg=--authorization-mode=AlwaysAllow": "Use RBAC",
		"up --apiserver-arg=--typo":                           "unknown flag: --typo",
		"attach":                                              "attach needs --kubeconfig",
		"attach --kubeconfig=" + os.DevNull:                   "has no current context",
	} {
		launch(t, strings.Fields(args)...).endsWith(process.ExitOwnFailure, want)
	}
	launch(t, "run", "--", "no-such-program").endsWith(process.ExitNotFound, "no-such-program")
	launch(t, "run", "--", precious).endsWith(process.ExitCannotRun, "permission denied")
}

func TestRunPassesOnASignalAndTheExitCodeAndExplains(t *testing.T) {
	t.Parallel()
	p := launch(t, "run", "--nodes=1", "--fates=testdata/fates.txt", "--", "sh", "-ec", `
		kubectl create deployment web --image=web:typo >&2
		until kubectl get pods | grep -q ImagePullBackOff; do sleep 0.1; done
		trap 'exit 42' TERM
		kubectl get nodes --output=name
		while :; do sleep 1 & wait; done`)
	if nodes := p.readLine(); nodes != "node/node-1" {
		t.Errorf("the nodes are %q", nodes)
	}
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.endsWith(42, "sh exited with 42", "web", "ImagePullBackOff")
	if files := p.filesLeft(); len(files) > 0 {
		t.Errorf("files were left: %v", files)
	}
}

func TestRunHidesTheClusterThatItRunsIn(t *testing.T) {
	t.Parallel()
	p := launch(t, "run", "--nodes=0", "--", "sh", "-c", `kubectl config view --output=jsonpath='{.contexts[0].context.namespace}'; echo; env | grep -c ^KUBERNETES_SERVICE_; true`)
	if namespace, variables := p.readLine(), p.readLine(); namespace != "default" || variables != "0" {
		t.Errorf("the namespace is %q, and %s variables lead to the other cluster", namespace, variables)
	}
	p.endsWith(0)
}

func TestNothingOutlivesAKill(t *testing.T) {
	t.Parallel()
	p := launch(t, "run", "--", "sh", "-c", `sleep 600 & echo $$ $!; kubectl config view --output=jsonpath='{.clusters[0].cluster.server}'; echo; wait`)
	pids, server := strings.Fields(p.readLine()), strings.TrimPrefix(p.readLine(), "https://")
	must(t, p.Process.Kill())
	for _, pid := range pids {
		eventually(t, "process "+pid+" has ended", func() bool {
			state, err := exec.Command("ps", "-o", "stat=", "-p", pid).Output() // It fails if there is none.
			if errors.Is(err, exec.ErrNotFound) {
				t.Fatal(err)
			}
			return len(state) == 0 || strings.Contains(string(state), "Z")
		})
	}
	eventually(t, "the API server has ended", func() bool {
		connection, err := net.Dial("tcp", server)
		if err == nil {
			connection.Close()
		}
		return err != nil
	})
}

func TestUpServesCRDsAndWebhooks(t *testing.T) {
	t.Parallel()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	p := launch(t, "up", "--kubeconfig-out", kubeconfig, "--crds=testdata", "--webhooks=testdata/webhook.yaml")
	p.awaitReady()
	variables, err := exec.Command("sh", "-c", p.stderr()+`echo "$TESTCLUSTER_WEBHOOK_PORT"; echo "$TESTCLUSTER_WEBHOOK_CERT_DIR"`).Output()
	must(t, err)
	port, certDir, _ := strings.Cut(strings.TrimSpace(string(variables)), "\n")
	serveRefusals(t, port, certDir)
	eventually(t, "the webhook refuses a Shelf", func() bool {
		out, _ := exec.Command("sh", "-c", p.stderr()+`echo '{"apiVersion":"shop.example.com/v1","kind":"Shelf","metadata":{"name":"top"}}' |
			kubectl create --dry-run=server --validate=false --cache-dir="$0" -f -`, t.TempDir()).CombinedOutput()
		return strings.Contains(string(out), "refused at /validate-shelf")
	})
	must(t, p.Process.Signal(syscall.SIGINT))
	p.endsWith(0)
	if _, err := os.Stat(kubeconfig); !os.IsNotExist(err) {
		t.Errorf("the kubeconfig was left: %v", err)
	}
}

func serveRefusals(t *testing.T, port, certDir string) {
	certificate, err := tls.LoadX509KeyPair(filepath.Join(certDir, "tls.crt"), filepath.Join(certDir, "tls.key"))
	must(t, err)
	listener, err := tls.Listen("tcp", net.JoinHostPort(loopback, port), &tls.Config{Certificates: []tls.Certificate{certificate}})
	must(t, err)
	server := &http.Server{ErrorLog: log.New(io.Discard, "", 0), Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) == nil {
			review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: &metav1.Status{Message: "refused at " + r.URL.Path}}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(review)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
}

func TestAttachServesOnlyABareServer(t *testing.T) {
	t.Parallel()
	programs, err := controlplane.FindPrograms(t.Context())
	must(t, err)
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Programs: programs})
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })
	ctx, nodes, leases := t.Context(), plane.Client.CoreV1().Nodes(), plane.Client.CoordinationV1().Leases(metav1.NamespaceSystem)
	attach := func(count int) *running {
		return launch(t, "attach", "--kubeconfig", plane.Kubeconfig, "--nodes", strconv.Itoa(count))
	}
	expectNodes := func(want string) {
		t.Helper()
		list, err := nodes.List(ctx, metav1.ListOptions{})
		must(t, err)
		var names []string
		for _, node := range list.Items {
			names = append(names, node.Name)
		}
		if fmt.Sprint(names) != want {
			t.Errorf("the nodes are %v, want %s", names, want)
		}
	}

	lease, err := leases.Create(ctx, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: "kube-controller-manager"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("stock"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro())},
	}, metav1.CreateOptions{})
	must(t, err)
	attach(1).endsWith(process.ExitOwnFailure, "stock holds the live lease")
	lease.Spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(-2 * time.Hour)))
	_, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
	must(t, err)

	configMaps := plane.Client.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	rootCA, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "kube-root-ca.crt"}}, metav1.CreateOptions{})
	must(t, err)
	attach(1).endsWith(process.ExitOwnFailure, "kube-system/kube-root-ca.crt")
	must(t, configMaps.Delete(ctx, rootCA.Name, metav1.DeleteOptions{}))

	_, err = nodes.Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "real"}}, metav1.CreateOptions{})
	must(t, err)
	attach(1).endsWith(process.ExitOwnFailure, "the Node real, which attach did not make")
	expectNodes("[real]")
	must(t, nodes.Delete(ctx, "real", metav1.DeleteOptions{}))

	first := attach(2)
	first.awaitReady()
	attach(1).endsWith(process.ExitOwnFailure, "another testcluster")
	expectNodes("[node-1 node-2]")
	must(t, first.Process.Kill())

	next := attach(1)
	next.awaitReady()
	expectNodes("[node-1]")
	must(t, next.Process.Signal(syscall.SIGTERM))
	next.endsWith(0)
	expectNodes("[]")
}
