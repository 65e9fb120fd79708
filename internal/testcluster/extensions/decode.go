package extensions

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/manifests"
)

// rules say how to read the manifests of one kind.
type rules[T client.Object] struct {
	api schema.GroupVersion
	// required are the fields that tell a whole object from a kustomize patch of the same name.
	required []string
	// merge adds the second object of a name to the first, or says why it cannot.
	merge func(first, second T) error
}

// add decodes manifests into a list.
func add[T client.Object](e *Extensions, list *[]sourced[T], all []manifests.Manifest, r rules[T]) error {
	lacking := map[string]error{}
	for _, manifest := range all {
		object, unknown, err := decode[T](manifest, r.api)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", manifest.Source, manifest, excerpt.OfError(err))
		}
		if len(unknown) > 0 {
			e.Warnings = append(e.Warnings, excerpt.OfError(fmt.Errorf("%s: %s: ignoring %w", manifest.Source, manifest, utilerrors.NewAggregate(unknown))))
		}
		if field := firstMissing(manifest.Object, r.required); field != "" {
			lacking[object.GetName()] = fmt.Errorf("%s lacks %s. If it is a kustomize patch, pass the output of kubectl kustomize, or the whole files one by one", manifest.Source, field)
		}
		i := slices.IndexFunc(*list, func(other sourced[T]) bool { return other.object.GetName() == object.GetName() })
		if i < 0 {
			*list = append(*list, sourced[T]{object, manifest.Source})
			continue
		}
		first := &(*list)[i]
		if equality.Semantic.DeepEqual(first.object, object) {
			continue
		}
		if err := cmp.Or(lacking[object.GetName()], r.merge(first.object, object)); err != nil {
			return fmt.Errorf("both %s and %s have the %s, and %w", first.source, manifest.Source, manifest, err)
		}
		first.source += " and " + manifest.Source
	}
	return nil
}

// decode goes by way of JSON, whose errors name the field.
func decode[T client.Object](manifest manifests.Manifest, api schema.GroupVersion) (object T, unknownFields []error, err error) {
	if kind := reflect.TypeFor[T]().Elem().Name(); manifest.GroupVersionKind() != api.WithKind(kind) {
		return object, nil, fmt.Errorf("it has apiVersion %q and kind %q, and the server has only %s %s", manifest.GetAPIVersion(), manifest.GetKind(), api, kind)
	}
	encoded, err := manifest.MarshalJSON()
	if err == nil {
		unknownFields, err = strictjson.UnmarshalStrict(encoded, &object, strictjson.DisallowUnknownFields)
	}
	return object, unknownFields, err
}

// firstMissing takes fields of the form "a.b", where a may be a list.
func firstMissing(content map[string]any, fields []string) string {
	for _, field := range fields {
		outer, inner, _ := strings.Cut(field, ".")
		items, isList := content[outer].([]any)
		if !isList {
			items = []any{content[outer]}
		}
		for _, item := range items {
			if fields, _ := item.(map[string]any); fields[inner] == nil {
				return field
			}
		}
	}
	return ""
}
