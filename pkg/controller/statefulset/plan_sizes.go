package statefulset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// longestSizes bounds the annotation. It has room for dozens of templates.
const longestSizes = 4096

// claimSizes is the annotation claim-sizes: the least size of the claims of each template that it names.
type claimSizes map[string]resource.Quantity

// readClaimSizes returns nil, and warns in p, if any part of the annotation cannot be used. Growth cannot be undone, so nothing is guessed.
func readClaimSizes(p *plan.Plan, set *appsv1.StatefulSet) claimSizes {
	value, annotated := set.Annotations[optin.ClaimSizes]
	if !annotated {
		return nil
	}
	sizes, err := parseClaimSizes(value, set.Spec.VolumeClaimTemplates)
	if err != nil {
		p.Notice(plan.Warning("InvalidAnnotation", "The value %.64q of %s is ignored, and no claim grows, as %v", value, optin.ClaimSizes, err))
	}
	return sizes
}

func parseClaimSizes(value string, templates []corev1.PersistentVolumeClaim) (claimSizes, error) {
	if len(value) > longestSizes {
		return nil, fmt.Errorf("it is longer than %d characters", longestSizes)
	}
	sizes := claimSizes{}
	for entry := range strings.SplitSeq(value, ",") {
		name, text, isPair := strings.Cut(entry, "=")
		name, text = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(text)
		_, repeated := sizes[name]
		size, err := parseSize(text)
		switch {
		case !isPair:
			return nil, fmt.Errorf(`%.32q is not name=size, as in "data=20Gi"`, entry)
		case !slices.ContainsFunc(templates, func(template corev1.PersistentVolumeClaim) bool { return template.Name == name }):
			return nil, fmt.Errorf("no volumeClaimTemplate is called %.64q", name)
		case repeated:
			return nil, fmt.Errorf("it names %s twice", name)
		case err != nil:
			return nil, fmt.Errorf("the size of %s, %.32q, %w", name, text, err)
		}
		sizes[name] = size
	}
	return sizes, nil
}

// parseSize takes a unit in any letter case, but for m: Kubernetes reads that as a thousandth of a byte.
func parseSize(text string) (resource.Quantity, error) {
	unit := strings.TrimSpace(strings.TrimLeft(text, "0123456789."))
	units := []string{"k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"}
	at := slices.IndexFunc(units, func(known string) bool { return strings.EqualFold(known, unit) })
	if unit == "m" {
		return resource.Quantity{}, errors.New("is in thousandths of a byte; write M or Mi")
	} else if at < 0 {
		return resource.Quantity{}, errors.New("must end in a unit such as Mi, Gi or G, with no B")
	}
	size, err := resource.ParseQuantity(strings.TrimSpace(strings.TrimSuffix(text, unit)) + units[at])
	if err != nil || size.Sign() <= 0 || size.CmpInt64(math.MaxInt64) >= 0 {
		return resource.Quantity{}, errors.New("is not a positive number of bytes that a volume can have")
	}
	return *resource.NewQuantity(size.Value(), size.Format), nil // That rounds a fraction up to whole bytes.
}

// raised returns a claim's resources with the storage raised to the size of its template, or as they are if that is no more.
func (sizes claimSizes) raised(template string, resources corev1.VolumeResourceRequirements) corev1.VolumeResourceRequirements {
	size, named := sizes[template]
	if !named || size.Cmp(*resources.Requests.Storage()) <= 0 {
		return resources
	}
	resources = *resources.DeepCopy()
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	resources.Requests[corev1.ResourceStorage] = size
	return resources
}
