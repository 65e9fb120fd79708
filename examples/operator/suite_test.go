package main

// This file and app_controller_test.go are operator_test.go again, in the shape that kubebuilder scaffolds.

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

var (
	ctx       context.Context
	cancel    context.CancelFunc
	testEnv   *envtest.Environment
	cluster   *testcluster.Cluster
	k8sClient client.Client
)

func TestControllers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Controller Suite")
}

var _ = BeforeSuite(func() {
	logf.SetLogger(GinkgoLogr)
	ctx, cancel = context.WithCancel(context.Background())

	By("bootstrapping the test environment")
	testEnv = newEnvironment()
	cfg, err := testEnv.Start()
	Expect(err).NotTo(HaveOccurred())

	By("giving it working workloads")
	cluster, err = testcluster.Start(ctx, cfg, testcluster.Options{Fate: brokenImagesFail, Logger: GinkgoLogr})
	Expect(err).NotTo(HaveOccurred())

	scheme, err := newScheme()
	Expect(err).NotTo(HaveOccurred())
	k8sClient, err = client.New(cfg, client.Options{Scheme: scheme})
	Expect(err).NotTo(HaveOccurred())

	go func() {
		defer GinkgoRecover()
		Expect(run(ctx, cfg, deployment{})).To(Succeed())
	}()
})

var _ = AfterSuite(func() {
	By("tearing down the test environment")
	cancel()
	// DeferCleanup would run after this, and the cluster's watches would keep the API server from stopping.
	if cluster != nil {
		cluster.Stop()
	}
	Expect(testEnv.Stop()).To(Succeed())
})
