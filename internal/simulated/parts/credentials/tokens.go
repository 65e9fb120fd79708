package credentials

import (
	"context"
	"maps"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	// A token must name an end. This one outlasts any test, and ends with its Secret.
	tokenLifetime = 10 * 365 * 24 * time.Hour
	askAgainAfter = time.Second
)

// NewTokens returns the controller that fills the Secrets of the type kubernetes.io/service-account-token. Its Answerer is IssueTokens.
func NewTokens(env reconcile.Env, authority []byte) []*reconcile.Loop {
	secrets, accounts := informer.Whole[*corev1.Secret](env.Caches), env.Caches.Stubs(object.ServiceAccount)
	loop := reconcile.NewLoop(env, reconcile.Spec[*corev1.Secret, reconcile.NoMemory]{
		Owners: secrets, Wants: isForToken,
		Plan: func(pass reconcile.Pass, secret *corev1.Secret, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			account, _ := accounts.Get(pass.View, secret.Annotations[corev1.ServiceAccountNameKey])
			return fill(secret, account, authority, pass.Feedback, pass.Now), none
		},
	})
	accounts.OnChange(func(change informer.Change[*slim.Stub]) {
		for _, secret := range secrets.InNamespace(change.States()[0].Namespace) {
			if isForToken(secret) {
				loop.Wake(object.KeyOf(secret))
			}
		}
	})
	return []*reconcile.Loop{loop}
}

func isForToken(secret *corev1.Secret) bool {
	return secret.Type == corev1.SecretTypeServiceAccountToken && secret.DeletionTimestamp == nil
}

// fill gives a Secret its token, and deletes it once its account is gone. account is nil if there is none.
func fill(secret *corev1.Secret, account *slim.Stub, authority []byte, feedback plan.Feedback, now time.Time) (p plan.Plan) {
	name, uid := secret.Annotations[corev1.ServiceAccountNameKey], types.UID(secret.Annotations[corev1.ServiceAccountUIDKey])
	if uid != "" && (account == nil || account.UID != uid) {
		write := plan.DeleteObject(secret).Because(rules.Unused, "its ServiceAccount is gone")
		write.IfNone = &plan.Search{Kind: object.ServiceAccount, Name: name, Matches: func(found object.API) bool { return found.GetUID() == uid }}
		p.Add(write)
		return p
	}
	if account == nil || len(secret.Data[corev1.ServiceAccountTokenKey]) > 0 {
		return p
	}
	answer, answered := p.Ask(feedback, tokenQuestion{account: name, secret: secret.Name, secretUID: secret.UID})
	if !answered {
		return p
	} else if answer.Err != nil {
		return plan.Plan{WakeAt: now.Add(askAgainAfter), Notices: []plan.Event{plan.Warning("NoToken", "Cannot get a token: %v", answer.Err)}}
	}
	filled := secret.DeepCopy()
	filled.Annotations[corev1.ServiceAccountUIDKey] = string(account.UID)
	filled.Data = map[string][]byte{}
	maps.Copy(filled.Data, secret.Data)
	filled.Data[corev1.ServiceAccountTokenKey] = []byte(answer.Value.(*authenticationv1.TokenRequest).Status.Token)
	filled.Data[corev1.ServiceAccountRootCAKey], filled.Data[corev1.ServiceAccountNamespaceKey] = authority, []byte(secret.Namespace)
	p.Add(plan.UpdateObject(filled))
	return p
}

type tokenQuestion struct {
	account, secret string
	secretUID       types.UID
}

func (q tokenQuestion) String() string { return "a token of the ServiceAccount " + q.account }

// IssueTokens has the API server sign the tokens, so that its key is not needed here.
func IssueTokens(config *rest.Config) (ask.Answerer, error) {
	client, err := corev1client.NewForConfig(config)
	return func(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error) {
		q := question.(tokenQuestion)
		return client.ServiceAccounts(namespace).CreateToken(ctx, q.account, &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
			ExpirationSeconds: new(int64(tokenLifetime.Seconds())),
			BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: string(object.Secret), Name: q.secret, UID: q.secretUID},
		}}, metav1.CreateOptions{})
	}, err
}
