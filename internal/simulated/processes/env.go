package processes

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// An environment is a container's variables.
type environment map[string]string

// expand replaces each $(NAME) that is known, and $$ by $.
func (e environment) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		} else if value, isKnown := e[match[len("$("):len(match)-1]]; isKnown {
			return value
		}
		return match
	})
}

func (e environment) expandAll(words []string) (expanded []string) {
	for _, word := range words {
		expanded = append(expanded, e.expand(word))
	}
	return expanded
}

func (e environment) list() (variables []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		variables = append(variables, name+"="+e[name])
	}
	return variables
}

// add takes in a container's envFrom, and then its env, of which each entry may refer to those before it.
func (e environment) add(pod *corev1.Pod, container corev1.Container, read reader) error {
	for _, from := range container.EnvFrom {
		var data map[string][]byte
		var err error
		if from.ConfigMapRef != nil {
			data, err = read(object.ConfigMap, from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		} else if from.SecretRef != nil {
			data, err = read(object.Secret, from.SecretRef.Name, from.SecretRef.Optional)
		}
		if err != nil {
			return err
		}
		for key, value := range data {
			e[from.Prefix+key] = string(value)
		}
	}
	for _, variable := range container.Env {
		var err error
		switch from := variable.ValueFrom; {
		case from == nil:
			e[variable.Name] = e.expand(variable.Value)
		case from.FieldRef != nil:
			e[variable.Name], err = fieldOf(pod, from.FieldRef.FieldPath)
		case from.ResourceFieldRef != nil:
			e[variable.Name], err = resourceOf(pod, container.Name, from.ResourceFieldRef)
		case from.ConfigMapKeyRef != nil:
			err = e.addKey(variable.Name, read, object.ConfigMap, *from.ConfigMapKeyRef)
		case from.SecretKeyRef != nil:
			err = e.addKey(variable.Name, read, object.Secret, corev1.ConfigMapKeySelector(*from.SecretKeyRef))
		default:
			err = errors.New("its kind of source is not simulated")
		}
		if err != nil {
			return fmt.Errorf("the variable %s: %w", variable.Name, err)
		}
	}
	return nil
}

func (e environment) addKey(variable string, read reader, kind object.Kind, selector corev1.ConfigMapKeySelector) error {
	data, err := read(kind, selector.Name, selector.Optional)
	if value, found := data[selector.Key]; found {
		e[variable] = string(value)
	} else if err == nil && !ptr.Deref(selector.Optional, false) {
		return missingKey(kind, selector.Name, selector.Key)
	}
	return err
}
