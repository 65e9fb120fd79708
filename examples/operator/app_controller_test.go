package main

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("App Controller", func() {
	const namespace, timeout, interval = "default", time.Minute, 50 * time.Millisecond
	explain := func() string { return cluster.Explain(ctx, namespace) }

	DescribeTable("reporting on the Deployment and the Job",
		func(name, checkImage, check string) {
			app := &App{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: AppSpec{Image: "shop:1", CheckImage: checkImage}}
			Expect(k8sClient.Create(ctx, app)).To(Succeed())
			Eventually(func(g Gomega) {
				g.Expect(k8sClient.Get(ctx, client.ObjectKeyFromObject(app), app)).To(Succeed())
				g.Expect(app.Status).To(Equal(AppStatus{Available: true, Check: check}))
			}, timeout, interval).Should(Succeed(), explain)

			By("deleting the App, which takes its pods with it")
			Expect(k8sClient.Delete(ctx, app)).To(Succeed())
			Eventually(func(g Gomega) {
				var pods corev1.PodList
				g.Expect(k8sClient.List(ctx, &pods, client.InNamespace(namespace))).To(Succeed())
				g.Expect(pods.Items).To(BeEmpty())
			}, timeout, interval).Should(Succeed(), explain)
		},
		Entry("when the check passes", "sound", "check:1", "Complete"),
		Entry("when the check fails", "unsound", "broken", "Failed"),
	)
})
