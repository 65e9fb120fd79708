package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

const (
	podsPerNode = 30
	// More at once would leave the API server's watch so far behind that etcd spends its time on helping it catch up.
	objectsPerBatch = 500
)

// fleetSize describes a fleet. Its owners are ReplicaSets or, if oldSetsEach is set, Deployments with a large template.
type fleetSize struct{ owners, podsEach, oldSetsEach int }

func twentyThousandPods() fleetSize { return fleetSize{owners: 400, podsEach: 50} }

// A fleet is many workloads at rest. Its first owner and node come about in the ordinary way, with stock as their manager.
// The others are copies of what etcd holds for those, status and managedFields included.
type fleet struct {
	*cluster
	size      fleetSize
	nodeCount int
	// updates counts the new templates that all its Deployments have got since it was made.
	updates int
	node    prototype
	// family is the first owner, and all that belongs to it.
	family []prototype
}

// A prototype is an object as etcd stores it, from which copies are made.
type prototype struct {
	kind              object.Kind
	key, uid, encoded string
}

// copyWith returns the write of a copy, in which each old string in pairs is replaced by the new one that follows it.
// Both must have the same length, because protobuf stores the length of each string.
func (p prototype) copyWith(pairs ...string) clientv3.Op {
	key, encoded := p.key, p.encoded
	for i := 0; i < len(pairs); i += 2 {
		key, encoded = strings.ReplaceAll(key, pairs[i], pairs[i+1]), strings.ReplaceAll(encoded, pairs[i], pairs[i+1])
	}
	return clientv3.OpPut(key, encoded)
}

func ownerName(i int) string { return numbered("app", i) }
func nodeName(i int) string  { return numbered("node", i) }

// canGrowTo reports whether adding owners can bring the fleet to that size. A nil fleet suits only a size with no owners.
func (f *fleet) canGrowTo(size fleetSize) bool {
	if f == nil {
		return size.owners == 0
	}
	return f.updates == 0 && size.owners >= f.size.owners && size.podsEach == f.size.podsEach && size.oldSetsEach == f.size.oldSetsEach
}

func startFleet(ctx context.Context, c *cluster, stock controlplane.Binary, size fleetSize) (*fleet, error) {
	simulator, err := simnode.Start(ctx, c.Config, simnode.Options{Nodes: []simnode.Node{{Name: nodeName(0)}}})
	if err != nil {
		return nil, err
	}
	defer simulator.Stop()
	manager, err := c.StartManager(stock, flagsWithQPS(coreControllers, 1000)...)
	if err != nil {
		return nil, err
	}
	defer manager.Kill()
	size.owners = 1
	f := &fleet{cluster: c, size: size, nodeCount: 1}
	if err := f.createFirstOwner(ctx); err != nil {
		return nil, errors.Join(err, manager.Err())
	}
	nodes, err := f.prototypes(ctx, object.Node, "")
	if err != nil {
		return nil, err
	}
	f.node = nodes[0]
	for _, kind := range familyKinds() {
		prototypes, err := f.prototypes(ctx, kind, fleetSpace)
		if err != nil {
			return nil, err
		}
		f.family = append(f.family, prototypes...)
	}
	return f, nil
}

func familyKinds() []object.Kind {
	return []object.Kind{object.Deployment, object.ReplicaSet, object.Pod}
}

func (f *fleet) createFirstOwner(ctx context.Context) error {
	pods := int32(f.size.podsEach)
	if f.size.oldSetsEach == 0 {
		return createAndUpdate(ctx, f.cluster, fleetSpace, newReplicaSet(ownerName(0), pods), 0, func(int64) func(*appsv1.ReplicaSet) bool {
			return func(set *appsv1.ReplicaSet) bool { return set.Status.AvailableReplicas == pods }
		})
	}
	d := newDeployment(ownerName(0), pods)
	d.Spec.Template, d.Spec.RevisionHistoryLimit = largeTemplate(d.Name), new(int32(f.size.oldSetsEach))
	return createAndUpdate(ctx, f.cluster, fleetSpace, d, f.size.oldSetsEach, rolledOut)
}

// prototypes returns the stored objects of a kind, except those that are being deleted.
func (f *fleet) prototypes(ctx context.Context, kind object.Kind, namespace string) (prototypes []prototype, _ error) {
	found, err := f.etcd.Get(ctx, etcdKey(kind, namespace, ""), clientv3.WithPrefix())
	if err != nil {
		return nil, err
	}
	for _, stored := range found.Kvs {
		decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode(stored.Value, nil, nil)
		if err != nil {
			return nil, fmt.Errorf("decoding %s: %w", stored.Key, err)
		}
		if obj := decoded.(metav1.Object); obj.GetDeletionTimestamp() == nil {
			prototypes = append(prototypes, prototype{kind: kind, key: string(stored.Key), uid: string(obj.GetUID()), encoded: string(stored.Value)})
		}
	}
	return prototypes, nil
}

// grow adds owners, and the nodes for their pods, until there are that many.
func (f *fleet) grow(ctx context.Context, owners int) error {
	if missing := owners*f.size.podsEach/podsPerNode - f.nodeCount; missing > 0 {
		err := f.edit(ctx, object.Node, missing, func(i int) clientv3.Op {
			return f.node.copyWith(nodeName(0), nodeName(f.nodeCount+i), f.node.uid, newUID())
		})
		if err != nil {
			return err
		}
		f.nodeCount += missing
	}
	for f.size.owners < owners {
		if err := f.addOwners(ctx, min(objectsPerBatch/len(f.family), owners-f.size.owners)); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) addOwners(ctx context.Context, count int) error {
	copies := map[object.Kind][]clientv3.Op{}
	for range count {
		pairs := []string{ownerName(0), ownerName(f.size.owners)}
		for _, member := range f.family {
			pairs = append(pairs, member.uid, newUID())
		}
		for i, member := range f.family {
			node := nodeName((f.size.owners*len(f.family) + i) % f.nodeCount)
			copies[member.kind] = append(copies[member.kind], member.copyWith(append(pairs, nodeName(0), node)...))
		}
		f.size.owners++
	}
	for _, kind := range familyKinds() {
		if len(copies[kind]) == 0 {
			continue
		}
		if err := f.edit(ctx, kind, len(copies[kind]), func(i int) clientv3.Op { return copies[kind][i] }); err != nil {
			return err
		}
	}
	return nil
}

func newUID() string { return string(uuid.NewUUID()) }
