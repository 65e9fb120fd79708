package namespaces

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// probe asks the server to admit a write of ours in a namespace, and stores nothing. It returns the time by the server's clock.
// The write is of a ControllerRevision, which our role may create and which few webhooks or quotas concern.
func probe(ctx context.Context, client kubernetes.Interface, namespace string) (serverTime time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, apiclient.RequestTimeout)
	defer cancel()
	revision := &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: object.OurManager + "-probe"}, Data: runtime.RawExtension{Raw: []byte("{}")}}
	reply, err := client.AppsV1().ControllerRevisions(namespace).Create(ctx, revision, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return time.Time{}, err
	}
	return reply.CreationTimestamp.Time, nil
}

// refusedByOurPolicy goes by the wording, since RBAC, a quota and other policies answer with the same code.
func refusedByOurPolicy(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "'"+KeepOursIn+"'")
}

// refusedByOthers reports whether somebody else's policy or webhook has answered. The server names only one refusal, so ours may be hidden.
func refusedByOthers(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return false
	}
	message := status.Status().Message
	return strings.Contains(message, "ValidatingAdmissionPolicy") || strings.Contains(message, "webhook")
}

// checkUser fails unless the server takes us for the user whom the policies name.
func checkUser(ctx context.Context, client kubernetes.Interface) error {
	ctx, cancel := context.WithTimeout(ctx, apiclient.RequestTimeout)
	defer cancel()
	review, err := client.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("cannot ask the server who we are: %w", err)
	}
	if user := review.Status.UserInfo.Username; user != ourUser {
		return fmt.Errorf("we run as %s, and not as %s, whom the policies name", user, ourUser)
	}
	return nil
}
