package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/yaml"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

// story is the state of one transcript as it is played.
type story struct {
	clock  *clocktesting.FakePassiveClock
	server *apimodel.Server
	driver *driver.Driver
	// refusals has admission's message for each sort of write that it refuses.
	refusals map[request]string
	// names counts the generated names.
	names int
	// lastCreated is what the next new object of each kind is compared with.
	lastCreated map[object.Kind]object.API
	output      []string
	// writeTime is how long a write takes. The writes of one batch run side by side.
	writeTime time.Duration
	writes    int
}

type request struct {
	verb plan.Verb
	kind object.Kind
}

func newStory() *story {
	clock := clocktesting.NewFakePassiveClock(time.Date(2030, time.June, 1, 0, 0, 0, 0, time.UTC))
	return &story{clock: clock, server: apimodel.New(clock), driver: &driver.Driver{}, refusals: map[request]string{}, lastCreated: map[object.Kind]object.API{}}
}

type command struct {
	// name is one word or two. args is how the usage message shows the arguments.
	name, args       string
	minArgs, maxArgs int
	takesInput       bool
	run              func(args []string, input string) error
}

// commands are described in doc.go.
func (s *story) commands() []command {
	return []command{
		{name: "controllers", args: "NAME...", minArgs: 1, maxArgs: 100, run: s.startControllers},
		{name: "create", takesInput: true, run: s.create},
		{name: "patch", args: "KIND NAME", minArgs: 2, maxArgs: 2, takesInput: true, run: s.patch},
		{name: "delete", args: "KIND NAME", minArgs: 2, maxArgs: 2, run: s.delete},
		{name: "pods ready", args: "NAME", minArgs: 1, maxArgs: 1, run: s.podsReady},
		{name: "pods unready", args: "NAME", minArgs: 1, maxArgs: 1, run: s.podsUnready},
		{name: "pods crash", args: "NAME", minArgs: 1, maxArgs: 1, run: s.podsCrash},
		{name: "pods succeed", args: "NAME", minArgs: 1, maxArgs: 1, run: s.podsSucceed},
		{name: "pods fail", args: "NAME [CODE]", minArgs: 1, maxArgs: 2, run: s.podsFail},
		{name: "pods gone", args: "NAME", minArgs: 1, maxArgs: 1, run: s.podsGone},
		{name: "pods use", args: "NAME CPU", minArgs: 2, maxArgs: 2, run: s.podsUse},
		{name: "metric", args: "NAME [VALUE]", minArgs: 1, maxArgs: 2, run: s.setMetric},
		{name: "budget charges", args: "NAME", minArgs: 1, maxArgs: 1, run: s.grantEviction},
		{name: "admission refuses", args: "VERB KIND", minArgs: 2, maxArgs: 2, takesInput: true, run: s.refuse},
		{name: "admission allows", run: s.allow},
		{name: "wait", args: "DURATION", minArgs: 1, maxArgs: 1, run: s.wait},
	}
}

// step runs a command, whose input is in the lines after it, and returns what the controllers did.
func (s *story) step(lines []string) ([]string, error) {
	if len(lines) == 0 {
		return nil, errors.New("the step has no command")
	}
	commands := s.commands()
	at := slices.IndexFunc(commands, func(c command) bool { return strings.HasPrefix(lines[0]+" ", c.name+" ") })
	if at < 0 {
		return nil, fmt.Errorf("unknown command %q: test/transcript/doc.go lists them", lines[0])
	}
	c := commands[at]
	args, input := strings.Fields(strings.TrimPrefix(lines[0], c.name)), strings.Join(lines[1:], "\n")
	switch {
	case len(args) < c.minArgs || len(args) > c.maxArgs:
		return nil, fmt.Errorf("usage: %s %s", c.name, c.args)
	case c.takesInput && input == "":
		return nil, fmt.Errorf("%s needs input on the lines below it", c.name)
	case !c.takesInput && input != "":
		return nil, fmt.Errorf("%s takes no input", c.name)
	}
	s.output = nil
	if err := c.run(args, input); err != nil {
		return nil, err
	}
	err := s.runUntil(s.clock.Now())
	return s.output, err
}

// decode reads YAML or JSON, and refuses fields that the kind does not have.
func decode(text []byte) (object.API, error) {
	text, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, err
	}
	decoded, gvk, err := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer().Decode(text, nil, nil)
	if err != nil {
		return nil, err
	}
	obj, isObject := decoded.(object.API)
	if _, known := object.LookupKind(obj); !isObject || !known {
		return nil, fmt.Errorf("unknown kind %q", gvk.Kind)
	}
	return obj, nil
}

func (s *story) create(_ []string, input string) error {
	for document := range strings.SplitSeq(input, "\n---\n") {
		obj, err := decode([]byte(document))
		if err != nil {
			return err
		}
		kind := object.KindOf(obj)
		if kind.Namespaced() {
			obj.SetNamespace(metav1.NamespaceDefault)
		}
		if s.server.Get(kind, obj.GetNamespace(), obj.GetName()) != nil {
			return fmt.Errorf("%s %s exists already", kind, obj.GetName())
		}
		fillDefaults(obj)
		s.server.Create(obj)
	}
	return nil
}

// matching returns the objects whose names fit a pattern. It is an error if none does.
func (s *story) matching(kind object.Kind, pattern string) (found []object.API, err error) {
	if !kind.Known() {
		return nil, fmt.Errorf("unknown kind %q", kind)
	}
	var others []string
	for _, obj := range s.server.Objects[kind] {
		fits, err := path.Match(pattern, obj.GetName())
		switch {
		case err != nil:
			return nil, fmt.Errorf("%q: %w", pattern, err)
		case fits:
			found = append(found, obj)
		default:
			others = append(others, obj.GetName())
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no %s matches %q among %v", kind, pattern, others)
	}
	return found, nil
}

func (s *story) patch(args []string, input string) error {
	objects, err := s.matching(object.Kind(args[0]), args[1])
	if err != nil {
		return err
	}
	patch, err := yaml.YAMLToJSONStrict([]byte(input))
	if err != nil {
		return err
	}
	for _, old := range objects {
		next, err := patched(old, patch)
		if err != nil {
			return err
		}
		if object.KeyOf(next) != object.KeyOf(old) || object.KindOf(next) != object.KindOf(old) {
			return errors.New("a patch cannot change the kind, the namespace, the name or the UID")
		}
		s.server.Update(next)
	}
	return nil
}

func patched(old object.API, patch []byte) (object.API, error) {
	kind, typed := object.KindOf(old), apimodel.Clone(old)
	typed.GetObjectKind().SetGroupVersionKind(kind.GroupVersion().WithKind(string(kind)))
	original, err := json.Marshal(typed)
	if err != nil {
		return nil, err
	}
	merged, err := strategicpatch.StrategicMergePatch(original, patch, old)
	if err != nil {
		return nil, err
	}
	return decode(merged)
}

func (s *story) delete(args []string, _ string) error {
	objects, err := s.matching(object.Kind(args[0]), args[1])
	for _, obj := range objects {
		s.server.Remove(obj, false)
	}
	return err
}

func (s *story) grantEviction(args []string, _ string) error {
	pods, err := s.matching(object.Pod, args[0])
	for _, pod := range pods {
		if _, refusal := s.server.GrantEviction(pod.(*corev1.Pod)); refusal != nil {
			s.output = append(s.output, fmt.Sprintf("the eviction of %s fails: %v", pod.GetName(), refusal))
		}
	}
	return err
}

func (s *story) setMetric(args []string, _ string) (err error) {
	if delete(s.server.Metrics, args[0]); len(args) > 1 {
		s.server.Metrics[args[0]], err = resource.ParseQuantity(args[1])
	}
	return err
}

func (s *story) refuse(args []string, message string) error {
	refused := request{plan.Verb(args[0]), object.Kind(args[1])}
	if !slices.Contains([]plan.Verb{plan.Create, plan.Update, plan.Patch, plan.Delete}, refused.verb) {
		return fmt.Errorf("unknown verb %q", refused.verb)
	}
	if !refused.kind.Known() {
		return fmt.Errorf("unknown kind %q", refused.kind)
	}
	s.refusals[refused] = message
	return nil
}

func (s *story) allow([]string, string) error {
	clear(s.refusals)
	return nil
}

func (s *story) wait(args []string, _ string) error {
	duration, err := time.ParseDuration(args[0])
	if err != nil || duration <= 0 {
		return fmt.Errorf("%q is not a positive duration, such as 10s", args[0])
	}
	return s.runUntil(s.clock.Now().Add(duration))
}
