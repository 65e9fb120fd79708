package retry

import (
	"errors"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// OutcomeUnknown reports whether the write may have been stored, or may yet be.
func OutcomeUnknown(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return true
	}
	if webhookFailed(err) {
		return false
	}
	code := status.Status().Code
	return code < http.StatusBadRequest || code >= http.StatusInternalServerError || code == http.StatusRequestTimeout
}

// webhookFailed reports whether the server itself says that it could not consult a webhook, which it does before it stores anything.
// The same words in the body of a proxy's answer prove nothing.
func webhookFailed(err error) bool {
	return apierrors.IsInternalError(err) && !apierrors.IsUnexpectedServerError(err) && strings.Contains(err.Error(), "failed calling webhook")
}
