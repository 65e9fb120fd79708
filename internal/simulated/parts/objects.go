package parts

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts/volumes"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	// SystemPodLabel is on the DaemonSet of SystemPods, and on all that it owns.
	SystemPodLabel = object.AnnotationPrefix + "system"

	defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
	// The server refuses loopback in endpoints. This address is the last of the range that the simulated nodes use, and no real host has it.
	apiAddress = "198.19.255.254"
	apiPort    = 6443
)

// Install creates the objects of those parts that are no more than objects. It leaves alone any that is there.
func Install(ctx context.Context, client kubernetes.Interface, chosen Set) error {
	var creating errgroup.Group
	for part, create := range map[Part]func(context.Context, kubernetes.Interface) error{
		StorageClass: createStorageClass, SystemPods: createDaemonSet, APIEndpoints: createEndpoints,
	} {
		if chosen.Has(part) {
			creating.Go(func() error {
				if err := create(ctx, client); err != nil && !apierrors.IsAlreadyExists(err) {
					return fmt.Errorf("the part %s: %w", part, err)
				}
				return nil
			})
		}
	}
	return creating.Wait()
}

// RemoveSystemPods is for when the nodes go, and nothing is left to collect garbage.
func RemoveSystemPods(ctx context.Context, client kubernetes.Interface) error {
	atOnce, ours := *metav1.NewDeleteOptions(0), metav1.ListOptions{LabelSelector: SystemPodLabel}
	return errors.Join(
		client.AppsV1().DaemonSets(metav1.NamespaceSystem).DeleteCollection(ctx, atOnce, ours),
		client.AppsV1().ControllerRevisions(metav1.NamespaceSystem).DeleteCollection(ctx, atOnce, ours),
		client.CoreV1().Pods(metav1.NamespaceSystem).DeleteCollection(ctx, atOnce, ours))
}

func createStorageClass(ctx context.Context, client kubernetes.Interface) error {
	classes := client.StorageV1().StorageClasses()
	present, err := classes.List(ctx, metav1.ListOptions{})
	if err != nil || slices.ContainsFunc(present.Items, func(class storagev1.StorageClass) bool { return class.Annotations[defaultClassAnnotation] == "true" }) {
		return err
	}
	_, err = classes.Create(ctx, &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{defaultClassAnnotation: "true"}},
		Provisioner: volumes.Provisioner, AllowVolumeExpansion: new(true),
	}, metav1.CreateOptions{})
	return err
}

func createDaemonSet(ctx context.Context, client kubernetes.Interface) error {
	const name = "kube-proxy"
	own := map[string]string{"k8s-app": name, SystemPodLabel: "true"}
	_, err := client.AppsV1().DaemonSets(metav1.NamespaceSystem).Create(ctx, &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: own},
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: own},
			Template: corev1.PodTemplateSpec{
				// The fate is complete, so that a suite's rule for "any" pod changes nothing here.
				ObjectMeta: metav1.ObjectMeta{Labels: own, Annotations: map[string]string{
					simnode.FateAnnotation: `ready, stop=0s, cpu=0, memory=0, log="This pod is simulated, and proxies nothing."`,
				}},
				Spec: corev1.PodSpec{
					Containers:  []corev1.Container{{Name: name, Image: "kube-proxy:simulated"}},
					HostNetwork: true, Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
				},
			},
		},
	}, metav1.CreateOptions{})
	return err
}

func createEndpoints(ctx context.Context, client kubernetes.Interface) error {
	const service, port = "kubernetes", "https"
	//nolint:staticcheck // Deprecated, but still served and read.
	_, err := client.CoreV1().Endpoints(metav1.NamespaceDefault).Create(ctx, &corev1.Endpoints{
		ObjectMeta: metav1.ObjectMeta{Name: service, Labels: map[string]string{discoveryv1.LabelSkipMirror: "true"}},
		Subsets:    []corev1.EndpointSubset{{Addresses: []corev1.EndpointAddress{{IP: apiAddress}}, Ports: []corev1.EndpointPort{{Name: port, Port: apiPort}}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	_, err = client.DiscoveryV1().EndpointSlices(metav1.NamespaceDefault).Create(ctx, &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Name: service, Labels: map[string]string{discoveryv1.LabelServiceName: service}},
		AddressType: discoveryv1.AddressTypeIPv4, Ports: []discoveryv1.EndpointPort{{Name: new(port), Port: new(int32(apiPort))}},
		Endpoints: []discoveryv1.Endpoint{{Addresses: []string{apiAddress}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}}},
	}, metav1.CreateOptions{})
	return err
}
