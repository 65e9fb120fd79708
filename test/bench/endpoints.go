package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	largeService   = "large"
	changeInterval = 100 * time.Millisecond
)

// endpoints changes the readiness of the pods of one large Service, among many other Services, and times each change until a slice shows it.
func endpoints(ctx context.Context, t *trial) (sample, error) {
	pods, others, changes := t.scaled(2000), t.scaled(1000), t.scaled(200)
	if !t.hasServices {
		if err := t.addServices(ctx, pods, others); err != nil {
			return nil, err
		}
		t.hasServices = true
	}
	p, err := t.start(ctx, t.who)
	if err != nil {
		return nil, err
	}
	// The first change shows that the manager has started, and is no part of what is measured.
	t.podsUnready = !t.podsUnready
	if _, err := t.changeReadiness(ctx, []int{pods - 1}); err != nil {
		return nil, err
	}
	before, err := usageOnceIdle(ctx, p)
	if err != nil {
		return nil, err
	}
	var changed []int
	for i := range changes {
		changed = append(changed, i*(pods-1)/changes)
	}
	began := time.Now()
	delays, err := t.changeReadiness(ctx, changed)
	if err != nil {
		return nil, err
	}
	figures, err := t.writesUntilQuiet(ctx, began)
	if err != nil {
		return nil, err
	}
	after, err := usage(p)
	slices.Sort(delays)
	figures[medianDelay], figures[cpu], figures[memory] = delays[len(delays)/2].Seconds(), after[cpu]-before[cpu], after[memory]
	return figures, err
}

// addServices makes ready pods with no kubelet behind them, so that nothing else changes them. They stay from one run to the next.
func (c *cluster) addServices(ctx context.Context, pods, others int) error {
	nodes := pods/podsPerNode + 1
	err := forEach(nodes, func(i int) error {
		_, err := c.Client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName(i)}}, metav1.CreateOptions{})
		return err
	})
	return errors.Join(err,
		c.create(ctx, fleetSpace, newService(largeService)),
		forEach(others, func(i int) error { return c.create(ctx, fleetSpace, newService(numbered("other", i))) }),
		forEach(pods, func(i int) error {
			from := template(largeService)
			pod := &corev1.Pod{ObjectMeta: from.ObjectMeta, Spec: from.Spec}
			pod.Name, pod.Spec.NodeName = numbered(largeService, i), nodeName(i%nodes)
			if err := c.create(ctx, fleetSpace, pod); err != nil {
				return err
			}
			return c.setReady(ctx, i, true)
		}))
}

func newService(name string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Selector: selector(name).MatchLabels, Ports: []corev1.ServicePort{{Port: 8080}}},
	}
}

func (c *cluster) setReady(ctx context.Context, pod int, ready bool) error {
	status := corev1.ConditionFalse
	if ready {
		status = corev1.ConditionTrue
	}
	ip := fmt.Sprintf("10.1.%d.%d", pod/250, 1+pod%250)
	patch := fmt.Appendf(nil, `{"status":{"phase":"Running","podIP":%q,"podIPs":[{"ip":%[1]q}],"conditions":[{"type":"Ready","status":%q,"lastTransitionTime":%q}]}}`,
		ip, status, time.Now().UTC().Format(time.RFC3339))
	_, err := c.Client.CoreV1().Pods(fleetSpace).Patch(ctx, numbered(largeService, pod), types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// changeReadiness gives each of the pods the opposite of its readiness in the last run. It returns how long after the server's reply a slice showed each change.
func (t *trial) changeReadiness(ctx context.Context, pods []int) (delays []time.Duration, err error) {
	ready := !t.podsUnready
	shown := map[string]time.Time{}
	for _, pod := range pods {
		shown[numbered(largeService, pod)] = time.Time{}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watcher, err := t.Client.DiscoveryV1().EndpointSlices(fleetSpace).Watch(ctx, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + largeService})
	if err != nil {
		return nil, err
	}
	var watching sync.WaitGroup
	missing := len(shown)
	watching.Go(func() {
		for event := range watcher.ResultChan() {
			if slice, ok := event.Object.(*discoveryv1.EndpointSlice); ok {
				missing -= noteShown(shown, slice, ready)
			}
			if missing == 0 {
				return
			}
		}
	})
	stored, began := make([]time.Time, len(pods)), time.Now()
	for i, pod := range pods {
		if err := errors.Join(pause(ctx, time.Until(began.Add(time.Duration(i+1)*changeInterval))), t.setReady(ctx, pod, ready)); err != nil {
			return nil, err
		}
		stored[i] = time.Now()
	}
	watching.Wait()
	if missing > 0 {
		return nil, fmt.Errorf("no slice showed the change of %d pods", missing)
	}
	for i, pod := range pods {
		delays = append(delays, shown[numbered(largeService, pod)].Sub(stored[i]))
	}
	return delays, nil
}

// noteShown sets the time of the awaited pods that slice is the first to show with that readiness, and counts them.
func noteShown(shown map[string]time.Time, slice *discoveryv1.EndpointSlice, ready bool) (count int) {
	for _, endpoint := range slice.Endpoints {
		if at, awaited := shown[endpoint.TargetRef.Name]; awaited && at.IsZero() && *endpoint.Conditions.Ready == ready {
			shown[endpoint.TargetRef.Name] = time.Now()
			count++
		}
	}
	return count
}
