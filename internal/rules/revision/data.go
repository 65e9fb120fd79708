package revision

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Before this minor version of Kubernetes, embedded metadata is encoded with a null creationTimestamp.
const firstWithoutNullTimestamps = 34

type jsonObject = map[string]any

// Encode returns the data of a revision: a patch that restores template. The bytes are those that stock
// of that minor version writes, since stock and kubectl recognise a revision by them.
func Encode(template *corev1.PodTemplateSpec, serverMinor int) []byte {
	// Neither step can fail for an API type. Going through maps sorts the keys.
	data, _ := json.Marshal(template)
	tree, _ := parse(data)
	tree["$patch"] = "replace"
	if serverMinor < firstWithoutNullTimestamps {
		addNullTimestamps(tree)
	}
	data, _ = json.Marshal(jsonObject{"spec": jsonObject{"template": tree}})
	return data
}

func addNullTimestamps(template jsonObject) {
	withMetadata := []jsonObject{template}
	volumes, _ := child(template, "spec")["volumes"].([]any)
	for _, volume := range volumes {
		withMetadata = append(withMetadata, child(child(volume, "ephemeral"), "volumeClaimTemplate"))
	}
	for _, parent := range withMetadata {
		if metadata := child(parent, "metadata"); metadata != nil && metadata["creationTimestamp"] == nil {
			metadata["creationTimestamp"] = nil
		}
	}
}

// Decode returns the template in a revision's data, in either encoding. The server accepts any JSON there.
func Decode(data []byte) (*corev1.PodTemplateSpec, error) {
	tree, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("the data is not a JSON object: %w", err)
	}
	if hasHugeQuantity(tree, false) {
		return nil, errors.New("the data has a quantity that is out of range")
	}
	// Decode the checked tree and not the original bytes: if a key is repeated there, the check saw only its last value.
	data, _ = json.Marshal(child(child(tree, "spec"), "template"))
	var template corev1.PodTemplateSpec
	if err := utiljson.Unmarshal(data, &template); err != nil {
		return nil, fmt.Errorf("the data is not a pod template: %w", err)
	}
	if len(template.Spec.Containers) == 0 {
		return nil, errors.New("the data has no pod template with a container")
	}
	return &template, nil
}

var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{4}`)

// hasHugeQuantity finds the likes of 1e-999999999, which would take hours to parse or compare.
func hasHugeQuantity(value any, inQuantity bool) bool {
	switch value := value.(type) {
	case jsonObject:
		for key, field := range value {
			if hasHugeQuantity(field, inQuantity || slices.Contains([]string{"limits", "requests", "overhead", "sizeLimit", "divisor"}, key)) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasHugeQuantity(item, inQuantity) })
	default:
		return inQuantity && hugeExponent.MatchString(fmt.Sprint(value))
	}
}

func parse(data []byte) (tree jsonObject, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// child returns the object under key, or nil if there is none.
func child(parent any, key string) jsonObject {
	fields, _ := parent.(jsonObject)
	found, _ := fields[key].(jsonObject)
	return found
}
