package processes

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// A source is a ConfigMap or a Secret.
type source struct {
	kind object.Kind
	name types.NamespacedName
}

// A reader returns the data of a source in the pod's namespace. An optional one that is missing has none.
type reader func(kind object.Kind, name string, optional *bool) (map[string][]byte, error)

// read is a reader. It asks the API server, so that a pod never gets what was replaced before the pod was made.
func (p *pod) read(kind object.Kind, name string, optional *bool) (data map[string][]byte, err error) {
	core, namespace := p.runtime.options.Core, p.spec.Load().Namespace
	p.reads.Store(source{kind, types.NamespacedName{Namespace: namespace, Name: name}}, true)
	if kind == object.Secret {
		var secret *corev1.Secret
		if secret, err = core.Secrets(namespace).Get(p.ctx, name, metav1.GetOptions{}); err == nil {
			data = secret.Data
		}
	} else {
		var configMap *corev1.ConfigMap
		if configMap, err = core.ConfigMaps(namespace).Get(p.ctx, name, metav1.GetOptions{}); err == nil {
			data = map[string][]byte{}
			maps.Copy(data, configMap.BinaryData)
			for key, text := range configMap.Data {
				data[key] = []byte(text)
			}
		}
	}
	if apierrors.IsNotFound(err) && ptr.Deref(optional, false) {
		return nil, nil
	}
	return data, err
}

func missingKey(kind object.Kind, name, key string) error {
	return fmt.Errorf("the %s %s has no key %s", kind, name, key)
}

// fieldOf is the downward API.
func fieldOf(pod *corev1.Pod, field string) (string, error) {
	for name, entries := range map[string]map[string]string{"metadata.labels": pod.Labels, "metadata.annotations": pod.Annotations} {
		if key, isOne := strings.CutPrefix(field, name+"['"); isOne {
			return entries[strings.TrimSuffix(key, "']")], nil
		} else if field == name {
			var lines []string
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				lines = append(lines, fmt.Sprintf("%s=%q", key, entries[key]))
			}
			return strings.Join(lines, "\n"), nil
		}
	}
	value, isKnown := map[string]string{
		"metadata.name": pod.Name, "metadata.namespace": pod.Namespace, "metadata.uid": string(pod.UID),
		"spec.nodeName": pod.Spec.NodeName, "spec.serviceAccountName": pod.Spec.ServiceAccountName,
		"status.podIP": pod.Status.PodIP, "status.podIPs": pod.Status.PodIP, "status.hostIP": pod.Status.HostIP, "status.hostIPs": pod.Status.HostIP,
	}[field]
	if !isKnown {
		return "", fmt.Errorf("the field %s is not simulated", field)
	}
	return value, nil
}

// resourceOf is the downward API for a request or a limit. A container without a limit has its node's capacity.
func resourceOf(pod *corev1.Pod, container string, selector *corev1.ResourceFieldSelector) (string, error) {
	all, name := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), cmp.Or(selector.ContainerName, container)
	i := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == name })
	if i < 0 {
		return "", fmt.Errorf("the pod has no container %s", name)
	}
	side, resource, _ := strings.Cut(selector.Resource, ".")
	amount := all[i].Resources.Requests[corev1.ResourceName(resource)]
	if side == "limits" {
		if amount = all[i].Resources.Limits[corev1.ResourceName(resource)]; amount.IsZero() {
			amount = simnode.Capacity()[corev1.ResourceName(resource)]
		}
	}
	const one = 1000
	return fmt.Sprintf("%.0f", math.Ceil(float64(amount.MilliValue())/float64(cmp.Or(selector.Divisor.MilliValue(), one)))), nil
}
