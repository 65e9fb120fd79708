package faterules

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

var (
	imagePattern = regexp.MustCompile(`^[a-z0-9*._:/@-]+$`)
	namePattern  = regexp.MustCompile(`^[a-z0-9*.-]+$`)
)

type condition func(*corev1.Pod) bool

// parseCondition takes text in lower case, with single spaces.
func parseCondition(text string) (condition, error) {
	switch word, value, _ := strings.Cut(text, " "); {
	case text == "any":
		return func(*corev1.Pod) bool { return true }, nil
	case (word == "label" || word == "labels") && value != "":
		return hasLabels(value)
	case word == "image" && value != "":
		return hasImage(value)
	case word == "name" && value != "":
		return isNamed(value, (*corev1.Pod).GetName)
	case word == "namespace" && value != "":
		return isNamed(value, (*corev1.Pod).GetNamespace)
	case (word == "annotation" || word == "annotations") && value != "":
		return hasAnnotation(value)
	}
	return nil, errors.New(`want "label SELECTOR", "image PATTERN", "name PATTERN", "namespace PATTERN", "annotation KEY=PATTERN" or "any" before the ->`)
}

func hasLabels(text string) (condition, error) {
	selector, err := labels.Parse(text)
	return func(pod *corev1.Pod) bool {
		lowered := labels.Set{}
		for key, value := range pod.Labels {
			lowered[strings.ToLower(key)] = strings.ToLower(value)
		}
		return selector.Matches(lowered)
	}, err
}

// hasImage lets a pattern leave out the registry and the path, the tag and the digest.
func hasImage(pattern string) (condition, error) {
	if !imagePattern.MatchString(pattern) {
		return nil, errors.New("want one image, in which * stands for anything")
	}
	image, err := regexp.Compile(`(?i)^(.*/)?` + asRegexp(pattern) + `(:[^/@]*)?(@.*)?$`)
	matches := func(container corev1.Container) bool { return image.MatchString(container.Image) }
	return func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(pod.Spec.Containers, matches) || slices.ContainsFunc(pod.Spec.InitContainers, matches)
	}, err
}

func isNamed(pattern string, nameOf func(*corev1.Pod) string) (condition, error) {
	if !namePattern.MatchString(pattern) {
		return nil, errors.New("want one name, in which * stands for anything")
	}
	name, err := regexp.Compile("^" + asRegexp(pattern) + "$")
	return func(pod *corev1.Pod) bool { return name.MatchString(nameOf(pod)) }, err
}

// hasAnnotation takes a key alone for any value.
func hasAnnotation(text string) (condition, error) {
	key, pattern, hasValue := strings.Cut(text, "=")
	if key = strings.TrimSpace(key); len(validation.IsQualifiedName(key)) > 0 || strings.HasPrefix(pattern, "=") {
		return nil, errors.New("want KEY or KEY=PATTERN, in which * stands for anything")
	} else if !hasValue {
		pattern = "*"
	}
	wanted, err := regexp.Compile("(?i)^" + asRegexp(strings.Trim(pattern, ` "`)) + "$")
	return func(pod *corev1.Pod) bool {
		for own, value := range pod.Annotations {
			if strings.EqualFold(own, key) && wanted.MatchString(strings.Join(strings.Fields(value), " ")) {
				return true
			}
		}
		return false
	}, err
}

func asRegexp(pattern string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
}
