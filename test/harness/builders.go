package harness

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const appLabel = "app"

// TemplateOption changes a pod template. Any func(*corev1.PodTemplateSpec) will do.
type TemplateOption func(*corev1.PodTemplateSpec)

// Image sets the image of the first container.
func Image(image string) TemplateOption {
	return func(template *corev1.PodTemplateSpec) { template.Spec.Containers[0].Image = image }
}

// Label adds a label to the pods, and not to the selector.
func Label(key, value string) TemplateOption {
	return func(template *corev1.PodTemplateSpec) { metav1.SetMetaDataLabel(&template.ObjectMeta, key, value) }
}

// Annotation adds an annotation to the pods.
func Annotation(key, value string) TemplateOption {
	return func(template *corev1.PodTemplateSpec) { metav1.SetMetaDataAnnotation(&template.ObjectMeta, key, value) }
}

// NodeSelector requires a label of the pods' nodes.
func NodeSelector(key, value string) TemplateOption {
	return func(template *corev1.PodTemplateSpec) {
		if template.Spec.NodeSelector == nil {
			template.Spec.NodeSelector = map[string]string{}
		}
		template.Spec.NodeSelector[key] = value
	}
}

// RestartPolicy sets the pods' restart policy.
func RestartPolicy(policy corev1.RestartPolicy) TemplateOption {
	return func(template *corev1.PodTemplateSpec) { template.Spec.RestartPolicy = policy }
}

// Template has the label app=<app> and one container, "main", with the image "v1".
func Template(app string, opts ...TemplateOption) corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{appLabel: app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "v1"}}},
	}
	for _, opt := range opts {
		opt(&template)
	}
	return template
}

func selector(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: app}}
}

// Pod has no owner, and matches the selector of the workload named app.
func Pod(name, app string, opts ...TemplateOption) *corev1.Pod {
	template := Template(app, opts...)
	template.Name = name
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}

// ReplicaSet selects app=<name>, as do the other workloads.
func ReplicaSet(name string, replicas int32, opts ...TemplateOption) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: selector(name), Template: Template(name, opts...)},
	}
}

// ReplicationController is like ReplicaSet.
func ReplicationController(name string, replicas int32, opts ...TemplateOption) *corev1.ReplicationController {
	return &corev1.ReplicationController{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.ReplicationControllerSpec{
			Replicas: &replicas, Selector: selector(name).MatchLabels, Template: new(Template(name, opts...)),
		},
	}
}

// Deployment has the default strategy.
func Deployment(name string, replicas int32, opts ...TemplateOption) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector(name), Template: Template(name, opts...)},
	}
}

// StatefulSet has the service name <name> and no claims; see Claim.
func StatefulSet(name string, replicas int32, opts ...TemplateOption) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, ServiceName: name, Selector: selector(name), Template: Template(name, opts...),
		},
	}
}

// Claim asks for 1Gi, as one of a StatefulSet's volumeClaimTemplates or by itself.
func Claim(name string) corev1.PersistentVolumeClaim {
	return corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}
}

// DaemonSet should be given the option Scenario.OnOwnNodes.
func DaemonSet(name string, opts ...TemplateOption) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       appsv1.DaemonSetSpec{Selector: selector(name), Template: Template(name, opts...)},
	}
}

// Job has the restart policy Never.
func Job(name string, completions, parallelism int32, opts ...TemplateOption) *batchv1.Job {
	opts = append([]TemplateOption{RestartPolicy(corev1.RestartPolicyNever)}, opts...)
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       batchv1.JobSpec{Completions: &completions, Parallelism: &parallelism, Template: Template(name, opts...)},
	}
}

// CronJob makes Jobs of one pod.
func CronJob(name, schedule string, opts ...TemplateOption) *batchv1.CronJob {
	return &batchv1.CronJob{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       batchv1.CronJobSpec{Schedule: schedule, JobTemplate: batchv1.JobTemplateSpec{Spec: Job(name, 1, 1, opts...).Spec}},
	}
}
