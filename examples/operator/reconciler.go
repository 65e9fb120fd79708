package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reconciler struct{ client client.Client }

func (r reconciler) Reconcile(ctx context.Context, app *App) (ctrl.Result, error) {
	if app.DeletionTimestamp != nil {
		return ctrl.Result{}, nil
	}
	server, check := newServer(app), newCheck(app)
	if err := r.ensure(ctx, app, server, func() { server.Spec.Template.Spec.Containers[0].Image = app.Spec.Image }); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.ensure(ctx, app, check, func() {}); err != nil {
		return ctrl.Result{}, err
	}
	status := statusOf(server, check)
	if status == app.Status {
		return ctrl.Result{}, nil
	}
	app.Status = status
	return ctrl.Result{}, r.client.Status().Update(ctx, app)
}

// ensure creates child or reads it, and makes app its owner.
func (r reconciler) ensure(ctx context.Context, app *App, child client.Object, update func()) error {
	_, err := ctrl.CreateOrUpdate(ctx, r.client, child, func() error {
		update()
		return ctrl.SetControllerReference(app, child, r.client.Scheme())
	})
	return err
}

func newServer(app *App) *appsv1.Deployment {
	labels := map[string]string{"app": app.Name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "server", Image: app.Spec.Image}}},
			},
		},
	}
}

func newCheck(app *App) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name + "-check"},
		Spec: batchv1.JobSpec{
			BackoffLimit: new(int32(0)),
			Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
				RestartPolicy: corev1.RestartPolicyNever,
				Containers:    []corev1.Container{{Name: "check", Image: app.Spec.CheckImage}},
			}},
		},
	}
}

func statusOf(server *appsv1.Deployment, check *batchv1.Job) (status AppStatus) {
	for _, c := range server.Status.Conditions {
		if c.Type == appsv1.DeploymentAvailable {
			status.Available = c.Status == corev1.ConditionTrue
		}
	}
	for _, c := range check.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			status.Check = string(c.Type)
		}
	}
	return status
}
