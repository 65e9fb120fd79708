// Package argocd tests deploy/argocd-health.yaml in the interpreter that Argo CD uses.
package argocd

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

type health string

const (
	healthy     health = "Healthy"
	progressing health = "Progressing"
	suspended   health = "Suspended"
	degraded    health = "Degraded"
)

const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
)

// workload has the fields of each part as YAML, without the braces. Its generation is 2.
type workload struct {
	kind, metadata, spec, status string
}

func shippedCheck(t *testing.T, kind string) string {
	t.Helper()
	content, err := os.ReadFile("../../deploy/argocd-health.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var patch corev1.ConfigMap
	if err := yaml.UnmarshalStrict(content, &patch); err != nil {
		t.Fatal(err)
	}
	return patch.Data["resource.customizations.health.apps_"+kind]
}

// toLua converts JSON to the tables that a check is given.
func toLua(state *lua.LState, value json.RawMessage) lua.LValue {
	var (
		fields map[string]json.RawMessage
		items  []json.RawMessage
		text   string
		number float64
	)
	table := state.NewTable()
	switch {
	case string(value) == "null":
		return lua.LNil
	case json.Unmarshal(value, &fields) == nil:
		for name, field := range fields {
			table.RawSetString(name, toLua(state, field))
		}
		return table
	case json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			table.Append(toLua(state, item))
		}
		return table
	case json.Unmarshal(value, &text) == nil:
		return lua.LString(text)
	case json.Unmarshal(value, &number) == nil:
		return lua.LNumber(number)
	default:
		return lua.LBool(string(value) == "true")
	}
}

// check runs the shipped script for at most a second, as Argo CD does. By default Argo CD opens only the libraries package,
// base and table, and a part of os, which is left out here.
func (w workload) check(t *testing.T) (verdict health, message string) {
	t.Helper()
	object, err := yaml.YAMLToJSONStrict(fmt.Appendf(nil, "{kind: %s, metadata: {generation: 2, %s}, spec: {%s}, status: {%s}}", w.kind, w.metadata, w.spec, w.status))
	if err != nil {
		t.Fatal(err)
	}
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	state.SetGlobal("obj", toLua(state, object))
	script := shippedCheck(t, w.kind)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	state.SetContext(ctx)
	if err := state.DoString(script); err != nil {
		t.Fatal(err)
	}
	result, isTable := state.Get(-1).(*lua.LTable)
	if !isTable {
		t.Fatalf("the check returns %s, and not a table", state.Get(-1))
	}
	return health(lua.LVAsString(result.RawGetString("status"))), lua.LVAsString(result.RawGetString("message"))
}

// rolledOut returns workloads whose counts look healthy, as they do during the wait of the step "all".
func rolledOut() []workload {
	return []workload{
		{kind: deployment, spec: "replicas: 4", status: "replicas: 4, updatedReplicas: 4, availableReplicas: 4"},
		{kind: statefulSet, spec: "replicas: 4", status: "readyReplicas: 4, updatedReplicas: 4"},
		{kind: daemonSet, status: "desiredNumberScheduled: 4, updatedNumberScheduled: 4, numberAvailable: 4"},
	}
}

func TestOurConditionsDecide(t *testing.T) {
	const manual = "revision 2 is held at step 1 of 3 (1 of 4 pods) until it is promoted"
	var everyCharacter string
	for c := ' '; c <= '~'; c++ {
		everyCharacter += string(c)
	}
	for name, tc := range map[string]struct {
		condition, status, reason, message string
		want                               health
	}{
		"filling":               {"Reconciling", "True", "Filling", "revision 2 is on its way to step 1 of 3", progressing},
		"a timed hold":          {"Reconciling", "True", "Held", "revision 2 is held at step 1 of 3 (1 of 4 pods) until 2030-01-01T10:00:00Z", progressing},
		"a manual hold":         {"Reconciling", "True", "Held", manual, suspended},
		"any text before":       {"Reconciling", "True", "Held", everyCharacter + manual, suspended},
		"the words in between":  {"Reconciling", "True", "Held", manual + " or ten minutes pass", progressing},
		"a hold with no text":   {"Reconciling", "True", "Held", "", progressing},
		"blocked":               {"Reconciling", "True", "Blocked", "node-1 is not ready until it is promoted", progressing},
		"failed":                {"Stalled", "True", "Failed", "pod web-3: CrashLoopBackOff", degraded},
		"aborted":               {"Stalled", "True", "Aborted", "pod web-3: ImagePullBackOff", degraded},
		"no longer stalled":     {"Stalled", "False", "Failed", "", healthy},
		"no longer reconciling": {"Reconciling", "False", "Held", "", healthy},
		"another's Stalled":     {"Stalled", "True", "Other", "", healthy},
		"another's Reconciling": {"Reconciling", "True", "Other", "", healthy},
	} {
		for _, w := range rolledOut() {
			t.Run(name+"/"+w.kind, func(t *testing.T) {
				w.status += fmt.Sprintf(", conditions: [{type: Available}, {type: %s, status: %q, reason: %s, message: %q}]", tc.condition, tc.status, tc.reason, tc.message)
				stale := w
				w.status, stale.status = w.status+", observedGeneration: 2", w.status+", observedGeneration: 1"
				if got, message := w.check(t); got != tc.want || message != tc.message {
					t.Errorf("got %s and %q, want %s and %q", got, message, tc.want, tc.message)
				}
				if got, _ := stale.check(t); got != progressing {
					t.Errorf("with the status of an earlier spec, got %s", got)
				}
			})
		}
	}
}

func TestAPauseHidesNoFailure(t *testing.T) {
	for condition, want := range map[string]health{"type: Stalled, reason: Aborted": degraded, "type: Reconciling, reason: Held": suspended} {
		w := workload{kind: deployment, spec: "paused: true", status: `observedGeneration: 2, conditions: [{status: "True", ` + condition + "}]"}
		if got, _ := w.check(t); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

func TestOtherWorkloadsGetArgosOwnVerdict(t *testing.T) {
	const (
		four        = "replicas: 4, "
		seen        = "observedGeneration: 2, "
		timedOut    = "conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]"
		onDelete    = "updateStrategy: {type: OnDelete}"
		rolling     = "updateStrategy: {type: RollingUpdate}"
		partitioned = "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 3}}"
		halfway     = "currentRevision: a, updateRevision: b, "
		fourNodes   = seen + "desiredNumberScheduled: 4, "
	)
	for name, tc := range map[string]struct {
		kind, spec, status string
		want               health
	}{
		"new":                  {deployment, four, "", progressing},
		"complete":             {deployment, four, seen + "replicas: 4, updatedReplicas: 4, availableReplicas: 4", healthy},
		"at zero":              {deployment, "replicas: 0", seen, healthy},
		"too few updated":      {deployment, four, seen + "replicas: 3, updatedReplicas: 3, availableReplicas: 3", progressing},
		"an old pod is left":   {deployment, four, seen + "replicas: 5, updatedReplicas: 4, availableReplicas: 5", progressing},
		"unavailable":          {deployment, four, seen + "replicas: 4, updatedReplicas: 4, availableReplicas: 3", progressing},
		"timed out":            {deployment, four, seen + timedOut, degraded},
		"timed out and edited": {deployment, four, "observedGeneration: 1, " + timedOut, progressing},
		"timed out and paused": {deployment, "paused: true", seen + timedOut, suspended},
		"just paused":          {deployment, "paused: true", "observedGeneration: 1", suspended},

		"set: new":                 {statefulSet, "replicas: 0", "", progressing},
		"set: complete":            {statefulSet, four + rolling, seen + "readyReplicas: 4, currentRevision: b, updateRevision: b", healthy},
		"set: updating":            {statefulSet, four + rolling, seen + halfway + "readyReplicas: 4", progressing},
		"set: unready":             {statefulSet, four + rolling, seen + "readyReplicas: 3", progressing},
		"set: at its partition":    {statefulSet, four + partitioned, seen + halfway + "readyReplicas: 4, updatedReplicas: 1", healthy},
		"set: above its partition": {statefulSet, four + partitioned, seen + halfway + "readyReplicas: 4", progressing},
		"set: with no partition":   {statefulSet, four + "updateStrategy: {type: RollingUpdate, rollingUpdate: {}}", seen + halfway + "readyReplicas: 4", healthy},
		"set: OnDelete":            {statefulSet, four + onDelete, seen + halfway + "readyReplicas: 4", healthy},
		"set: OnDelete, unready":   {statefulSet, four + onDelete, seen + "readyReplicas: 3", progressing},

		"daemon: new":         {daemonSet, onDelete, "", progressing},
		"daemon: on no node":  {daemonSet, rolling, seen, healthy},
		"daemon: complete":    {daemonSet, rolling, fourNodes + "updatedNumberScheduled: 4, numberAvailable: 4", healthy},
		"daemon: updating":    {daemonSet, rolling, fourNodes + "updatedNumberScheduled: 3, numberAvailable: 4", progressing},
		"daemon: unavailable": {daemonSet, rolling, fourNodes + "updatedNumberScheduled: 4, numberAvailable: 3", progressing},
		"daemon: OnDelete":    {daemonSet, onDelete, fourNodes, healthy},
	} {
		if got, message := (workload{kind: tc.kind, spec: tc.spec, status: tc.status}).check(t); got != tc.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, message, tc.want)
		}
	}
}

func TestADeletedWorkloadIsProgressing(t *testing.T) {
	for _, w := range rolledOut() {
		w.metadata, w.status = `deletionTimestamp: "2030-01-01T10:00:00Z"`, w.status+", observedGeneration: 2"
		if got, _ := w.check(t); got != progressing {
			t.Errorf("%s: got %s", w.kind, got)
		}
	}
}
