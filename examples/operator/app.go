package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// App is a Deployment and a Job that checks it. config/crd defines it.
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   AppSpec   `json:"spec"`
	Status AppStatus `json:"status,omitzero"`
}

// AppSpec names the images of the Deployment and the Job.
type AppSpec struct {
	Image      string `json:"image"`
	CheckImage string `json:"checkImage"`
}

// AppStatus sums up the Deployment and the Job.
type AppStatus struct {
	Available bool   `json:"available,omitempty"`
	Check     string `json:"check,omitempty"`
}

// AppList is a list of Apps.
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []App `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (a *App) DeepCopyObject() runtime.Object {
	return &App{TypeMeta: a.TypeMeta, ObjectMeta: *a.DeepCopy(), Spec: a.Spec, Status: a.Status}
}

// DeepCopyObject implements runtime.Object.
func (l *AppList) DeepCopyObject() runtime.Object {
	list := &AppList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, app := range l.Items {
		list.Items = append(list.Items, *app.DeepCopyObject().(*App))
	}
	return list
}

func newScheme() (*runtime.Scheme, error) {
	scheme, version := runtime.NewScheme(), schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &App{}, &AppList{})
	metav1.AddToGroupVersion(scheme, version)
	return scheme, clientgoscheme.AddToScheme(scheme)
}
