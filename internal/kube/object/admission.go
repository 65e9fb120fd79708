package object

import "strings"

// AdmissionKinds lists the kinds whose change may let in a pod that was refused before.
func AdmissionKinds() []Kind {
	return []Kind{Namespace, ResourceQuota, LimitRange, ServiceAccount, PriorityClass, RuntimeClass}
}

// MayEndAnyRefusal reports whether a change to an object of this kind matters also to refusals that do not name it.
// A namespace's labels choose its webhooks and policies, and a LimitRange fills in what they and the quotas see.
func (k Kind) MayEndAnyRefusal() bool { return k == Namespace || k == LimitRange }

// CauseOfRefusal returns the admission kind that a refusal's message blames, and "" for a webhook, a policy or anything else.
// It goes by the wording, as the server gives nothing else. A wrong guess changes only when the create is retried.
func CauseOfRefusal(message string) Kind {
	for _, sign := range []struct {
		words string
		cause Kind
	}{
		{"webhook", ""}, {"ValidatingAdmissionPolicy", ""},
		{"exceeded quota", ResourceQuota}, {"failed quota", ResourceQuota}, {"for quota", ResourceQuota},
		{"looking up service account", ServiceAccount}, {"no PriorityClass", PriorityClass}, {"RuntimeClass", RuntimeClass},
		{"usage per", LimitRange}, {"limit to request ratio", LimitRange}, {"violates PodSecurity", Namespace},
	} {
		if strings.Contains(message, sign.words) {
			return sign.cause
		}
	}
	return ""
}
