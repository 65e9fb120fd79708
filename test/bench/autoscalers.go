package main

import (
	"context"
	"errors"
	"net/http"
	"path"
	"sync"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	external "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
)

const (
	autoscalerController = "horizontalpodautoscaling"
	// The first syncs write each autoscaler's status, and are no part of what is measured.
	warmUpSyncs, measuredSyncs = 2, 2
)

// autoscalers measures the syncs of many autoscalers whose metric is on its target.
func autoscalers(ctx context.Context, t *trial) (_ sample, err error) {
	count, adapter := t.scaled(600), &countingAdapter{reads: map[string][]time.Time{}}
	server, err := apiservice.Start(ctx, t.Config, apiservice.Options{Name: "adapter"}, adapter, apiservice.API{GroupVersion: external.SchemeGroupVersion})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Stop(context.WithoutCancel(ctx))) }()
	if err := forEach(count, func(i int) error { return t.addAutoscaled(ctx, numbered("scaled", i)) }); err != nil {
		return nil, err
	}
	p, err := t.start(ctx, t.who)
	if err != nil {
		return nil, err
	}
	// Each end of the measurement waits for the requests of the last sync to finish.
	readsBefore, err := adapter.await(ctx, count, warmUpSyncs)
	before, usageErr := usage(p)
	began := time.Now()
	readsAfter, awaitErr := adapter.await(ctx, count, warmUpSyncs+measuredSyncs)
	after, laterErr := usage(p)
	requests, requestsErr := t.Requests()
	if err := errors.Join(err, usageErr, awaitErr, laterErr, requestsErr); err != nil {
		return nil, err
	}
	made, syncs := 0.0, float64(readsAfter-readsBefore)
	for _, request := range requests {
		if request.Time.After(began) && request.Verb != "watch" {
			made++
		}
	}
	return sample{
		requestsPerSync: made / syncs, cpuPerSync: (after[cpu] - before[cpu]) / syncs, longestPeriod: adapter.longestPeriod().Seconds(), memory: after[memory],
	}, nil
}

// addAutoscaled makes a Deployment whose spec and status both say two replicas, and its autoscaler.
func (c *cluster) addAutoscaled(ctx context.Context, name string) error {
	deployments := c.Client.AppsV1().Deployments(workSpace)
	deployment, err := deployments.Create(ctx, newDeployment(name, 2), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	deployment.Status.Replicas = 2
	if _, err := deployments.UpdateStatus(ctx, deployment, metav1.UpdateOptions{}); err != nil {
		return err
	}
	return c.create(ctx, workSpace, &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name}, MaxReplicas: 10,
			Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
				Metric: autoscalingv2.MetricIdentifier{Name: name},
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(resource.MustParse("10"))},
			}}},
		},
	})
}

// countingAdapter answers 20 for every External metric, and notes when each was read.
type countingAdapter struct {
	mu    sync.Mutex
	reads map[string][]time.Time
}

func (a *countingAdapter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	a.mu.Lock()
	a.reads[name] = append(a.reads[name], time.Now())
	a.mu.Unlock()
	apiservice.Reply(w, &external.ExternalMetricValueList{
		TypeMeta: metav1.TypeMeta{APIVersion: external.SchemeGroupVersion.String(), Kind: "ExternalMetricValueList"},
		Items:    []external.ExternalMetricValue{{MetricName: name, Timestamp: metav1.Now(), Value: resource.MustParse("20")}},
	})
}

// await returns the number of all reads, a moment after each of the metrics has been read that many times.
func (a *countingAdapter) await(ctx context.Context, metrics, times int) (int, error) {
	count := func() (all, readEnough int) {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, reads := range a.reads {
			all += len(reads)
			if len(reads) >= times {
				readEnough++
			}
		}
		return all, readEnough
	}
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		_, readEnough := count()
		return readEnough == metrics, nil
	})
	err = errors.Join(err, pause(ctx, quietPeriod))
	all, _ := count()
	return all, err
}

// longestPeriod is the highest mean time between two reads of one metric, after the warm-up.
func (a *countingAdapter) longestPeriod() (longest time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, reads := range a.reads {
		longest = max(longest, reads[warmUpSyncs+measuredSyncs-1].Sub(reads[warmUpSyncs-1])/measuredSyncs)
	}
	return longest
}
