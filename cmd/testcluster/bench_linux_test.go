package main

import (
	"crypto/tls"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

func upForPods(b *testing.B) (*running, corev1client.PodInterface) {
	kubeconfig := filepath.Join(b.TempDir(), "kubeconfig")
	p := launch(b, "up", "--kubeconfig-out="+kubeconfig, writeFates(b, "any -> run"))
	p.awaitReady()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(b, err)
	config.QPS = -1
	return p, corev1client.NewForConfigOrDie(config).Pods(metav1.NamespaceDefault)
}

// startPod returns the time from the request for a pod that is bound already, until its process has read the clock.
func startPod(b *testing.B, pods corev1client.PodInterface) time.Duration {
	began := time.Now()
	created, err := pods.Create(b.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"},
		Spec:       corev1.PodSpec{NodeName: "node-1", Containers: []corev1.Container{{Name: "main", Image: "host", Command: []string{"sh", "-c", "date +%s%N; exec sleep 600"}}}},
	}, metav1.CreateOptions{})
	must(b, err)
	var nanoseconds int64
	eventually(b, "the pod has printed the time", func() bool {
		log, _ := pods.GetLogs(created.Name, &corev1.PodLogOptions{}).DoRaw(b.Context()) // At first there is none.
		nanoseconds, err = strconv.ParseInt(strings.TrimSpace(string(log)), 10, 64)
		return err == nil
	})
	return time.Unix(0, nanoseconds).Sub(began)
}

// BenchmarkPodsThatRun starts b.N pods one after another, and leaves them running. Give it -benchtime=50x.
func BenchmarkPodsThatRun(b *testing.B) {
	p, pods := upForPods(b)
	before := memoryBesidePods(b, p.Process.Pid)
	var took []time.Duration
	for b.Loop() {
		took = append(took, startPod(b, pods))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2].Milliseconds()), "median-ms")
	b.ReportMetric(float64(took[len(took)-1].Milliseconds()), "slowest-ms")
	b.ReportMetric(before, "MiB-before")
	b.ReportMetric(memoryBesidePods(b, p.Process.Pid)-before, "MiB-more")
}

// memoryBesidePods adds up the proportional set sizes of the command, its helper and each bubblewrap, in MiB.
func memoryBesidePods(b *testing.B, pid int) (mebibytes float64) {
	self, err := procfs.NewProc(pid)
	must(b, err)
	for _, process := range append(descendantsOf(b, pid), self) {
		name, _ := process.Comm() // It may have ended.
		if memory, err := process.ProcSMapsRollup(); err == nil && !slices.Contains([]string{"etcd", "kube-apiserver", "sleep"}, name) {
			mebibytes += float64(memory.Pss) / (1 << 20)
		}
	}
	return mebibytes
}

// BenchmarkReady measures how long after its API server the command is ready.
func BenchmarkReady(b *testing.B) {
	var took []time.Duration
	for b.Loop() {
		p := launch(b, "up")
		awaitServerOf(b, p.Process.Pid)
		since := time.Now()
		p.awaitReady()
		took = append(took, time.Since(since))
		must(b, p.Process.Signal(syscall.SIGTERM))
		p.endsWith(0)
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2].Milliseconds()), "median-ms")
	b.ReportMetric(float64(took[len(took)-1].Milliseconds()), "slowest-ms")
}

// awaitServerOf returns once the API server of a command passes its readiness checks.
func awaitServerOf(b *testing.B, pid int) {
	var addresses []string
	eventually(b, "the API server listens", func() bool {
		addresses = listenersOf(b, pid)
		return len(addresses) > 0
	})
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	eventually(b, "the API server is ready", func() bool {
		response, err := client.Get("https://" + addresses[0] + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}
