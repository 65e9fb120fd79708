package integration

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// housekeepingScenario is a private cluster whose manager runs the housekeeping. Starting
// one is costly, so each test takes it through several independent parts.
type housekeepingScenario struct {
	*harness.Private
	t *testing.T
}

const holdFinalizer = "example.com/hold"

func newHousekeepingScenario(t *testing.T) housekeepingScenario {
	s := housekeepingScenario{harness.NewPrivate(t), t}
	s.StartManager("--controllers=garbagecollector,namespace,serviceaccount,pvc-protection,deployment,replicaset",
		"--concurrent-gc-syncs=4", "--concurrent-namespace-syncs=2")
	return s
}

func TestHousekeepingOfBuiltInKinds(t *testing.T) {
	s := newHousekeepingScenario(t)
	s.collectsOnlyWhenEveryOwnerIsGone()
	s.matchesOwnersByUIDAndScope()
	s.collectsWhatNamesAKindInLowerCase()
	s.keepsWhatNamesARetiredVersion()
	s.deletesInTheForeground()
	s.deletesARingInTheForeground()
	s.orphans()
	s.protectsClaimsInUse()
}

func TestHousekeepingOfExtensions(t *testing.T) {
	s := newHousekeepingScenario(t)
	s.collectsKindsInstalledLater()
	s.worksAroundABrokenGroup()
}

func blockingRef(apiVersion, kind, name string, uid types.UID) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: name, UID: uid, BlockOwnerDeletion: new(true)}
}

func configMapRef(owner *corev1.ConfigMap) metav1.OwnerReference {
	return blockingRef("v1", "ConfigMap", owner.Name, owner.UID)
}

func (s housekeepingScenario) configMap(name string, owners ...metav1.OwnerReference) *corev1.ConfigMap {
	s.t.Helper()
	created := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: owners}}
	s.Create(created)
	return created
}

// awaitCollector returns once the collector has dealt with a ConfigMap that is newer than all others.
func (s housekeepingScenario) awaitCollector() {
	s.t.Helper()
	s.AwaitGone(s.configMap("canary", blockingRef("v1", "ConfigMap", "never-was", "never-was")))
}

func (s housekeepingScenario) stays(objects ...client.Object) {
	s.t.Helper()
	s.awaitCollector()
	for _, object := range objects {
		s.Get(object)
	}
}

func (s housekeepingScenario) collectsOnlyWhenEveryOwnerIsGone() {
	first, second := s.configMap("first"), s.configMap("second")
	shared := s.configMap("shared", configMapRef(first), configMapRef(second))
	grandchild := s.configMap("grandchild", configMapRef(shared))

	s.Delete(first)
	s.Await(shared, "one owner", func() bool { return len(shared.OwnerReferences) == 1 })
	harness.Equal(s.t, "the owner that is left", shared.OwnerReferences[0].UID, second.UID)
	s.stays(shared, grandchild)

	s.Delete(second)
	s.AwaitGone(shared)
	s.AwaitGone(grandchild)
}

func (s housekeepingScenario) collectsWhatNamesAKindInLowerCase() {
	owner := s.configMap("named-in-lower-case")
	dependent := s.configMap("dependent-in-lower-case", blockingRef("v1", "configmap", owner.Name, owner.UID))
	s.stays(dependent)

	s.Delete(owner)
	s.AwaitGone(dependent)
}

func (s housekeepingScenario) matchesOwnersByUIDAndScope() {
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
	s.Create(role)
	namesake := s.configMap("namesake")
	ofRole := s.configMap("of-role", blockingRef("rbac.authorization.k8s.io/v1", "ClusterRole", role.Name, role.UID))
	ofUnknownKind := s.configMap("of-unknown-kind", blockingRef("example.com/v1", "Unheard", "of", "unheard-of"))
	misowned := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{
		Name: s.Namespace + "-misowned", OwnerReferences: []metav1.OwnerReference{configMapRef(namesake)},
	}}
	s.Create(misowned)
	s.AwaitGone(s.configMap("of-an-earlier-namesake", blockingRef("v1", "ConfigMap", namesake.Name, "earlier")))
	s.stays(namesake, ofRole)

	s.Delete(role)
	s.Delete(namesake)
	s.AwaitGone(ofRole)
	s.stays(ofUnknownKind, misowned)
	s.Delete(misowned)
}

func (s housekeepingScenario) keepsWhatNamesARetiredVersion() {
	ofBeta := s.configMap("of-beta", blockingRef("apps/v1beta2", "Deployment", "absent", "absent"))
	ofExtensions := s.configMap("of-extensions", blockingRef("extensions/v1beta1", "ReplicaSet", "absent", "absent-set"))
	// This version is served, though not preferred.
	s.AwaitGone(s.configMap("of-older", blockingRef("autoscaling/v1", "HorizontalPodAutoscaler", "absent", "absent-scaler")))
	s.stays(ofBeta, ofExtensions)
}

func (s housekeepingScenario) deletesInTheForeground() {
	web := harness.Deployment("web", 2)
	s.SetFate(simnode.Ready().HoldTermination())
	s.Create(web)
	s.AwaitReadyPods(2)
	s.Await(web, "2 ready", func() bool { return web.Status.ReadyReplicas == 2 })
	rs := s.ReplicaSets()[0]

	s.Delete(web, client.PropagationPolicy(metav1.DeletePropagationForeground))
	s.AwaitPods("all terminating", func(pods harness.Pods) bool { return len(pods.Active()) == 0 })
	s.stays(web, rs)

	s.SetFate(simnode.Fate{})
	s.AwaitGone(web)
	harness.Equal(s.t, "children left when the owner went", len(s.Pods())+len(s.ReplicaSets()), 0)
}

func (s housekeepingScenario) deletesARingInTheForeground() {
	hen := s.configMap("hen")
	egg := s.configMap("egg", configMapRef(hen))
	s.Edit(hen, func() { hen.OwnerReferences = []metav1.OwnerReference{configMapRef(egg)} })
	s.stays(hen, egg)

	s.Delete(hen, client.PropagationPolicy(metav1.DeletePropagationForeground))
	s.AwaitGone(hen)
	s.AwaitGone(egg)
}

func (s housekeepingScenario) orphans() {
	parent, guardian := s.configMap("parent"), s.configMap("guardian")
	only, ward := s.configMap("only", configMapRef(parent)), s.configMap("ward", configMapRef(parent), configMapRef(guardian))
	s.awaitCollector()

	s.Delete(parent, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	s.AwaitGone(parent)
	s.stays(only, ward)
	harness.Equal(s.t, "owners of the only child", only.OwnerReferences, nil)
	harness.Equal(s.t, "owners of the ward", ward.OwnerReferences, []metav1.OwnerReference{configMapRef(guardian)})
}

func (s housekeepingScenario) protectsClaimsInUse() {
	used, unused := new(harness.Claim("used")), new(harness.Claim("unused"))
	pod := harness.Pod("user", "user")
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: used.Name},
	}}}
	s.Create(used, unused, pod)
	s.AwaitReadyPods(1)

	s.Delete(used)
	s.Delete(unused)
	s.AwaitGone(unused)
	s.stays(used)

	s.Delete(pod)
	s.AwaitGone(used)
}

// post creates an object of a kind that the harness has no type for, as soon as the server offers it, and returns its UID.
func (s housekeepingScenario) post(path, manifest string) types.UID {
	s.t.Helper()
	var body []byte
	s.Eventually("the server to take a POST to "+path, func() bool {
		var err error
		body, err = s.Client.Discovery().RESTClient().Post().AbsPath(path).
			SetHeader("Content-Type", "application/yaml").SetHeader("Accept", "application/json").Body([]byte(manifest)).DoRaw(s.Context())
		s.Must(client.IgnoreNotFound(err))
		return err == nil
	})
	var created metav1.PartialObjectMetadata
	s.Must(json.Unmarshal(body, &created))
	return created.UID
}

func (s housekeepingScenario) remove(path string) {
	s.t.Helper()
	s.Must(client.IgnoreNotFound(s.Client.Discovery().RESTClient().Delete().AbsPath(path).Do(s.Context()).Error()))
}

func (s housekeepingScenario) collectsKindsInstalledLater() {
	const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	s.awaitCollector()
	s.post(definitions, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.later.example.com}
spec:
  group: later.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`)
	defer s.remove(definitions + "/widgets.later.example.com")

	top := s.configMap("top")
	widget := s.post("/apis/later.example.com/v1/namespaces/"+s.Namespace+"/widgets", `
apiVersion: later.example.com/v1
kind: Widget
metadata: {name: middle, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: top, uid: "`+string(top.UID)+`"}]}`)
	bottom := s.configMap("bottom", blockingRef("later.example.com/v1", "Widget", "middle", widget))
	s.stays(bottom)

	s.Delete(top)
	s.AwaitGone(bottom)
}

func (s housekeepingScenario) worksAroundABrokenGroup() {
	const service = "/apis/apiregistration.k8s.io/v1/apiservices/v1.broken.example.com"
	s.post(path.Dir(service), `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.broken.example.com}
spec: {group: broken.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {namespace: default, name: missing}}`)
	defer s.remove(service)
	s.Eventually("discovery to fail", func() bool {
		_, err := s.Client.Discovery().ServerPreferredResources()
		return err != nil && strings.Contains(err.Error(), "broken.example.com")
	})
	namespace, held := s.deleteFullNamespace()

	s.stays(s.configMap("of-broken-kind", blockingRef("broken.example.com/v1", "Gadget", "gadget", "gadget")))
	s.orphans()

	reports := func(kind corev1.NamespaceConditionType, status corev1.ConditionStatus, text string) {
		s.t.Helper()
		s.Await(namespace, string(kind)+" "+string(status), func() bool {
			return slices.ContainsFunc(namespace.Status.Conditions, func(c corev1.NamespaceCondition) bool {
				return c.Type == kind && c.Status == status && strings.Contains(c.Message, text)
			})
		})
	}
	reports(corev1.NamespaceFinalizersRemaining, corev1.ConditionTrue, holdFinalizer)
	s.Edit(held, func() { held.Finalizers = nil })
	reports(corev1.NamespaceContentRemaining, corev1.ConditionFalse, "")
	reports(corev1.NamespaceDeletionDiscoveryFailure, corev1.ConditionTrue, "broken.example.com")

	s.remove(service)
	s.AwaitGone(namespace)
	pods, err := s.Client.CoreV1().Pods(namespace.Name).List(s.Context(), metav1.ListOptions{})
	s.Must(err)
	harness.Equal(s.t, "pods left", pods.Items, nil)
}

// deleteFullNamespace makes a namespace with a ServiceAccount, a pod and a ConfigMap that a finalizer holds, and deletes it.
func (s housekeepingScenario) deleteFullNamespace() (*corev1.Namespace, *corev1.ConfigMap) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace + "-doomed"}}
	s.Create(namespace)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "default"}}
	s.Await(account, "made", func() bool { return true })
	first := account.UID
	s.Delete(account)
	s.Await(account, "made again", func() bool { return account.UID != first })

	pod := harness.Pod("pod", "pod")
	pod.Namespace = namespace.Name
	held := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "held", Finalizers: []string{holdFinalizer}}}
	s.Create(pod, held)
	s.Delete(namespace)
	return namespace, held
}
