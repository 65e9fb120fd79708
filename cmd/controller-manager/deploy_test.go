package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/serving"
)

const kubeadmKubeconfig = "/etc/kubernetes/controller-manager.conf"

func shippedFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", "deploy", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func shippedPod(t *testing.T) (corev1.PodSpec, corev1.Container) {
	t.Helper()
	var pod corev1.Pod
	strict := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	if _, _, err := strict.Decode(shippedFile(t, "workload-controller-manager.yaml"), nil, &pod); err != nil {
		t.Fatal(err)
	}
	if len(pod.Spec.Containers) != 1 || len(pod.Spec.InitContainers) != 0 {
		t.Fatalf("the pod has %d containers and %d init containers, want 1 and 0", len(pod.Spec.Containers), len(pod.Spec.InitContainers))
	}
	return pod.Spec, pod.Spec.Containers[0]
}

func TestStaticPodIsConfined(t *testing.T) {
	pod, container := shippedPod(t)
	for part, diff := range map[string]string{
		"the pod's security": cmp.Diff(&corev1.PodSecurityContext{
			RunAsUser: new(int64(0)), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}, pod.SecurityContext),
		"the container's security": cmp.Diff(&corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}, container.SecurityContext),
		"volumes": cmp.Diff([]corev1.Volume{{Name: "kubeconfig", VolumeSource: corev1.VolumeSource{
			HostPath: &corev1.HostPathVolumeSource{Path: kubeadmKubeconfig, Type: new(corev1.HostPathFile)},
		}}}, pod.Volumes),
		"mounts":           cmp.Diff([]corev1.VolumeMount{{Name: "kubeconfig", MountPath: kubeadmKubeconfig, ReadOnly: true}}, container.VolumeMounts),
		"host PID and IPC": cmp.Diff(false, pod.HostPID || pod.HostIPC),
	} {
		if diff != "" {
			t.Errorf("%s (-want +got):\n%s", part, diff)
		}
	}
}

func TestStaticPodProbesOurPort(t *testing.T) {
	_, container := shippedPod(t)
	for name, c := range map[string]struct {
		probe *corev1.Probe
		path  string
	}{
		"startup":   {container.StartupProbe, "/livez"},
		"liveness":  {container.LivenessProbe, "/livez"},
		"readiness": {container.ReadinessProbe, "/readyz"},
	} {
		want := &corev1.HTTPGetAction{Scheme: corev1.URISchemeHTTPS, Host: "127.0.0.1", Port: intstr.FromInt(serving.DefaultPort), Path: c.path}
		if c.probe == nil {
			t.Errorf("there is no %s probe", name)
		} else if diff := cmp.Diff(want, c.probe.HTTPGet); diff != "" {
			t.Errorf("the %s probe (-want +got):\n%s", name, diff)
		}
	}
}

func TestStaticPodFlagsAreAccepted(t *testing.T) {
	_, container := shippedPod(t)
	o, flags := newOptions(), pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, set := range o.flagSets().FlagSets {
		flags.AddFlagSet(set)
	}
	if err := flags.Parse(container.Args); err != nil || flags.NArg() > 0 {
		t.Fatalf("parsing %q: error %v, left over %q", container.Args, err, flags.Args())
	}
	if err := o.validate(); err != nil {
		t.Error(err)
	}
	if o.kubeconfig != kubeadmKubeconfig || !o.serviceAccounts || !o.stockGuard || !o.election.LeaderElect {
		t.Errorf("%q must use the mounted kubeconfig and the service accounts, and leave the guard and the election on", container.Args)
	}
}

func TestKubeadmTurnsOffExactlyOurControllers(t *testing.T) {
	var config struct {
		metav1.TypeMeta
		ControllerManager struct {
			ExtraArgs []struct{ Name, Value string }
		}
	}
	if err := yaml.UnmarshalStrict(shippedFile(t, "kubeadm.yaml"), &config); err != nil {
		t.Fatal(err)
	}
	args := config.ControllerManager.ExtraArgs
	if len(args) != 1 || args[0].Name != "controllers" {
		t.Fatalf("extraArgs is %v, want controllers alone", args)
	}
	want := []string{"*", "bootstrapsigner", "tokencleaner"} // kubeadm's own list
	for _, controller := range catalog.Workloads() {
		want = append(want, "-"+controller.Alias)
	}
	got := strings.Split(args[0].Value, ",")
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("--controllers (-want +got):\n%s", diff)
	}
}

func TestScrapeConfigurationFindsTheStaticPod(t *testing.T) {
	var config struct {
		ScrapeConfigs []struct {
			JobName   string                                         `json:"job_name"`
			Discovery []struct{ Selectors []struct{ Label string } } `json:"kubernetes_sd_configs"`
			Relabels  []struct{ Replacement string }                 `json:"relabel_configs"`
		} `json:"scrape_configs"`
	}
	if err := yaml.Unmarshal(shippedFile(t, "prometheus.yaml"), &config); err != nil {
		t.Fatal(err)
	}
	job := config.ScrapeConfigs[0]
	key, value, _ := strings.Cut(job.Discovery[0].Selectors[0].Label, "=")
	if !strings.Contains(string(shippedFile(t, "workload-controller-manager.yaml")), "    "+key+": "+value+"\n") {
		t.Errorf("the static pod has no label %s=%s", key, value)
	}
	if want := "$1:" + strconv.Itoa(serving.DefaultPort); job.Relabels[0].Replacement != want {
		t.Errorf("the address is %q, want %q", job.Relabels[0].Replacement, want)
	}
	alerts := string(shippedFile(t, "alerts.yaml"))
	if strings.Count(alerts, `job="`+job.JobName+`"`) != strings.Count(alerts, `job="`) {
		t.Errorf("an alert selects another job than %s", job.JobName)
	}
}
