package newer

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// inTemplate matches the path of a field that children are made from, in any kind of owner.
const inTemplate = `^spec\.(template|jobTemplate|volumeClaimTemplates\[\d+]|volumes\[\d+]\.ephemeral)\.`

const volumeSource = `\.(volumes|sources)\[\d+]\.\w+$`

// unknownInTemplates returns the paths of the fields in an owner's templates that our type for its kind drops.
func unknownInTemplates(kind object.Kind, stored json.RawMessage) ([]string, error) {
	typed := kind.New()
	if err := json.Unmarshal(stored, typed); err != nil {
		return nil, err
	}
	kept, err := json.Marshal(typed)
	paths := lost("", stored, kept)
	if len(paths) == 0 {
		return nil, err
	}
	template := regexp.MustCompile(inTemplate)
	return slices.DeleteFunc(paths, func(path string) bool { return !template.MatchString(path) }), err
}

// lost returns the paths of the values that stored has and kept lacks. Null and an empty struct or list are no loss,
// since a server shows a new struct in every object, whether or not anybody has filled it in. A volume's source
// is the exception: like `emptyDir: {}`, it has a meaning even when it is empty.
func lost(path string, stored, kept json.RawMessage) (paths []string) {
	var storedFields, keptFields map[string]json.RawMessage
	var storedItems, keptItems []json.RawMessage
	switch {
	case json.Unmarshal(stored, &storedFields) == nil:
		_ = json.Unmarshal(kept, &keptFields) // If it is missing, so are all its fields.
		delete(storedFields, "$patch")        // A ControllerRevision has its template as a patch.
		droppedEmptyStruct := kept == nil && len(storedFields) == 0 && string(stored) != "null"
		if droppedEmptyStruct && regexp.MustCompile(volumeSource).MatchString(path) {
			return []string{path}
		}
		for _, name := range slices.Sorted(maps.Keys(storedFields)) {
			paths = append(paths, lost(strings.TrimPrefix(path+"."+name, "."), storedFields[name], keptFields[name])...)
		}
	case json.Unmarshal(stored, &storedItems) == nil:
		if _ = json.Unmarshal(kept, &keptItems); len(keptItems) < len(storedItems) {
			return []string{path}
		}
		for i, item := range storedItems {
			paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), item, keptItems[i])...)
		}
	case kept == nil:
		return []string{path}
	}
	return paths
}
