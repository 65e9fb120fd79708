package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

const lineWidth = 130

func (c client) print(line string) {
	c.output = append(c.output, fmt.Sprintf("%s %s: %s", c.clock.Now().Format("15:04:05.999"), c.controller, line))
}

func headline(write plan.Write) string {
	line := write.String()
	if write.Propagation != "" {
		line += ", propagation " + string(write.Propagation)
	}
	if write.GracePeriodSeconds != nil {
		line += fmt.Sprintf(", grace period %ds", *write.GracePeriodSeconds)
	}
	if write.Reason.Code != "" {
		line += fmt.Sprintf(" (%s: %s)", write.Reason.Code, write.Reason.Detail)
	}
	return line
}

func (c client) printWrite(write plan.Write, before, after object.API) {
	line := headline(write)
	if write.Verb == plan.Create {
		before, c.lastCreated[write.Kind] = c.lastCreated[write.Kind], after
		if before != nil {
			line += ", like " + before.GetName()
		}
	}
	c.print(line)
	if scale, isScale := after.(*autoscalingv1.Scale); isScale {
		c.output = append(c.output, fmt.Sprintf("    spec: replicas=%d", scale.Spec.Replicas))
	} else if write.Verb != plan.Delete {
		c.output = append(c.output, changes(fieldsOf(before), fieldsOf(after))...)
	}
}

// field is the place of one value in an object, such as "metadata.labels" and "app".
type field struct{ parent, name string }

// fields has an object's values as they are printed.
type fields map[field]string

// fieldsOf leaves out the name, which the headline has, and what the server keeps for itself.
func fieldsOf(obj object.API) fields {
	all := fields{}
	if obj == nil {
		return all
	}
	for _, ref := range obj.GetOwnerReferences() {
		all[field{"metadata.ownerReferences", ref.Kind + "/" + ref.Name}] = describeOwner(ref)
	}
	obj = apimodel.Clone(obj)
	obj.SetOwnerReferences(nil)
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	encoded, err := json.Marshal(obj)
	if err != nil {
		panic(err)
	}
	all.add(field{}, encoded)
	if record := obj.GetAnnotations()[optin.Progress]; json.Valid([]byte(record)) {
		all.addRecord(record)
	}
	for _, name := range []string{"name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp"} {
		delete(all, field{"metadata", name})
	}
	return all
}

// addRecord shows a rollout's record field by field, so that a change stands out. It leaves out the record's own bookkeeping.
func (all fields) addRecord(record string) {
	const name = "rollout-progress"
	delete(all, field{"metadata.annotations", optin.Progress})
	all.add(field{name: name}, json.RawMessage(record))
	for _, member := range []string{"version", "of", "sequence"} {
		delete(all, field{name, member})
	}
}

func describeOwner(ref metav1.OwnerReference) string {
	text := string(ref.UID)
	if ptr.Deref(ref.Controller, false) {
		text += ",controller"
	}
	if ptr.Deref(ref.BlockOwnerDeletion, false) {
		text += ",blockOwnerDeletion"
	}
	return text
}

// add descends into objects, and into the lists whose items tell themselves apart by a type, a name or a pod.
// The subsets of an Endpoints have only their position.
func (all fields) add(at field, value json.RawMessage) {
	path := strings.TrimPrefix(at.parent+"."+at.name, ".")
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) == nil {
		for name, member := range members {
			all.add(field{path, name}, member)
		}
		return
	}
	var subsets []json.RawMessage
	if path == "subsets" && json.Unmarshal(value, &subsets) == nil {
		for i, subset := range subsets {
			all.add(field{"", fmt.Sprintf("subsets[%d]", i)}, subset)
		}
		return
	}
	if byPod := addressesByPod(value); len(byPod) > 0 {
		for pod, address := range byPod {
			all[field{path, pod}] = address
		}
		return
	}
	items, keyed := itemsByKey(value)
	if !keyed {
		all[at] = brief(value)
		return
	}
	for key, item := range items {
		for name, member := range item {
			all.add(field{path + "[" + key + "]", name}, member)
		}
	}
}

// addressesByPod returns nil unless value is a list of endpoints or addresses that each refer to a different pod.
func addressesByPod(value json.RawMessage) map[string]string {
	var items []map[string]json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return nil
	}
	byPod := map[string]string{}
	for _, item := range items {
		var pod struct{ Name string }
		if json.Unmarshal(item["targetRef"], &pod) != nil || byPod[pod.Name] != "" {
			return nil
		}
		delete(item, "targetRef")
		rest, err := json.Marshal(item)
		if err != nil {
			panic(err)
		}
		byPod[pod.Name] = brief(rest)
	}
	return byPod
}

// itemsByKey indexes a list by the name or type of its items. It removes that key from each item that has other fields.
func itemsByKey(value json.RawMessage) (byKey map[string]map[string]json.RawMessage, keyed bool) {
	var items []map[string]json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return nil, false
	}
	byKey = map[string]map[string]json.RawMessage{}
	for _, item := range items {
		keyName := "name"
		if item[keyName] == nil {
			keyName = "type"
		}
		key := brief(item[keyName])
		if key == "" || byKey[key] != nil {
			return nil, false
		}
		if len(item) > 1 {
			delete(item, keyName)
		}
		byKey[key] = item
	}
	return byKey, true
}

// brief drops the quotes that nothing needs, and the date on which every story begins.
func brief(value json.RawMessage) string {
	if !bytes.ContainsAny(value, " \\") && string(value) != `""` {
		value = bytes.ReplaceAll(value, []byte(`"`), nil)
	}
	return strings.ReplaceAll(string(value), "2030-06-01T", "")
}

// changes lists the fields that differ, those of one parent together.
func changes(before, after fields) (lines []string) {
	byParent := map[string][]string{}
	for at, value := range after {
		if before[at] != value {
			byParent[at.parent] = append(byParent[at.parent], at.name+"="+value)
		}
	}
	for at := range before {
		if _, kept := after[at]; !kept {
			byParent[at.parent] = append(byParent[at.parent], "-"+at.name)
		}
	}
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		line := "   "
		if parent != "" {
			line += " " + parent + ":"
		}
		for i, change := range slices.Sorted(slices.Values(byParent[parent])) {
			if i > 0 && len(line)+len(change) >= lineWidth {
				lines, line = append(lines, line), "       "
			}
			line += " " + change
		}
		lines = append(lines, line)
	}
	return lines
}
