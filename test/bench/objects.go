package main

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// imagePatch starts a rollout. Objects are created with version 1.
func imagePatch(version int64) string {
	return fmt.Sprintf(`{"spec":{"template":{"spec":{"containers":[{"name":"server","image":"example.com/shop/server:%d.0.0"}]}}}}`, version)
}

// numbered names are all of one length.
func numbered(prefix string, i int) string { return fmt.Sprintf("%s-%05d", prefix, i) }

func selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

// template is the size of a usual service's.
func template(name string) corev1.PodTemplateSpec {
	config := corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "config"}}}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector(name).MatchLabels},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{container("server", 8080), container("proxy", 8443)},
			Volumes:    []corev1.Volume{{Name: "config", VolumeSource: config}},
		},
	}
}

// largeTemplate takes 10 KiB as protobuf. Each setting has the name in it, so that no two Deployments have one in common.
func largeTemplate(name string) corev1.PodTemplateSpec {
	large := template(name)
	server := &large.Spec.Containers[0]
	for i := 0; large.Size() < 10<<10; i++ {
		value := fmt.Sprintf("https://%s.example.com/%x", name, sha256.Sum224([]byte(strconv.Itoa(i))))
		server.Env = append(server.Env, corev1.EnvVar{Name: fmt.Sprint("FEATURE_SETTING_", i), Value: value})
	}
	return large
}

func container(name string, port int32) corev1.Container {
	probe := func(path string) *corev1.Probe {
		return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port)}}}
	}
	amounts := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
	}
	env := make([]corev1.EnvVar, 12)
	for i := range env {
		env[i] = corev1.EnvVar{Name: fmt.Sprint("SERVICE_SETTING_", i), Value: fmt.Sprint("the-value-of-setting-", i)}
	}
	return corev1.Container{
		Name: name, Image: "example.com/shop/" + name + ":1.0.0", Env: env,
		Ports:          []corev1.ContainerPort{{ContainerPort: port}},
		ReadinessProbe: probe("/readyz"), LivenessProbe: probe("/livez"),
		Resources:    corev1.ResourceRequirements{Requests: amounts("100m", "128Mi"), Limits: amounts("500m", "256Mi")},
		VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/etc/" + name}},
	}
}

func newDeployment(name string, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector(name), Template: template(name)},
	}
}

func newReplicaSet(name string, replicas int32) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: selector(name), Template: template(name)},
	}
}

func newStatefulSet(name string, replicas int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       appsv1.StatefulSetSpec{Replicas: &replicas, Selector: selector(name), Template: template(name), ServiceName: name},
	}
}

func newDaemonSet(name string) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DaemonSetSpec{Selector: selector(name), Template: template(name), UpdateStrategy: appsv1.DaemonSetUpdateStrategy{
			RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxUnavailable: new(intstr.FromInt32(10))},
		}},
	}
}

func newJob(name string, completions, parallelism int32) *batchv1.Job {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       batchv1.JobSpec{Completions: &completions, Parallelism: &parallelism, Template: template(name)},
	}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return job
}
