package object

import "strings"

// AdmissionKinds lists the kinds whose change may let in a pod that was refused before.
func AdmissionKinds() []Kind {
	return []Kind{Namespace, ResourceQuota, LimitRange, ServiceAccount, PriorityClass, RuntimeClass}
}

// MayEndAnyRefusal reports whether a change to an object of this kind may also end refusals whose message does not name it.
// A namespace's labels decide which webhooks and policies apply, and a LimitRange sets the defaults that they and the quotas
// judge.
func (k Kind) MayEndAnyRefusal() bool { return k == Namespace || k == LimitRange }

// CauseOfRefusal returns the admission kind that a refusal's message blames, and "" for a webhook, a policy or anything else.
// It goes by the wording, as the server gives nothing else. A wrong guess changes only when the create is retried, or reported again.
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
