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

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	podsPerSet  = 50
	podsPerNode = 30
	// More at once would leave the API server's watch so far behind that etcd spends its time on helping it catch up.
	setsPerBatch = 10
)

// A fleet is many running pods. Its first ReplicaSet and node come about in the ordinary way, with stock as their manager.
// The others are copies of what etcd holds for those, status and managedFields included.
type fleet struct {
	*cluster
	node, set, pod      mould
	nodeCount, setCount int
}

// A mould is a stored object.
type mould struct{ name, uid, encoded string }

// cast returns a copy with a new identity, and with each old string in pairs replaced by the new one that follows it.
// The two must be of one length, which the encoding has recorded.
func (m mould) cast(name, uid string, pairs ...string) string {
	encoded := m.encoded
	pairs = append([]string{m.name, name, m.uid, uid}, pairs...)
	for i := 0; i < len(pairs); i += 2 {
		encoded = strings.ReplaceAll(encoded, pairs[i], pairs[i+1])
	}
	return encoded
}

func startFleet(ctx context.Context, c *cluster, stock controlplane.Binary) (*fleet, error) {
	nodeName, setName := numbered("node", 0), numbered("app", 0)
	simulator, err := simnode.Start(ctx, c.Config, simnode.Options{Nodes: []simnode.Node{{Name: nodeName}}})
	if err != nil {
		return nil, err
	}
	defer simulator.Stop()
	manager, err := c.StartManager(stock, limited(1000)...)
	if err != nil {
		return nil, err
	}
	defer manager.Kill()
	if err := c.create(ctx, fleetSpace, newReplicaSet(setName, podsPerSet)); err != nil {
		return nil, err
	}
	var set *appsv1.ReplicaSet
	err = await(ctx, c, goal{namespace: fleetSpace, name: setName}, func(latest *appsv1.ReplicaSet) bool {
		set = latest
		return set.Status.AvailableReplicas == podsPerSet
	})
	if err != nil {
		return nil, errors.Join(err, manager.Err())
	}
	node, nodeErr := c.Client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	pods, podErr := c.Client.CoreV1().Pods(fleetSpace).List(ctx, metav1.ListOptions{})
	if err := errors.Join(nodeErr, podErr); err != nil {
		return nil, err
	}
	f := &fleet{cluster: c, nodeCount: 1, setCount: 1}
	return f, errors.Join(f.take(ctx, node, &f.node), f.take(ctx, set, &f.set), f.take(ctx, &pods.Items[0], &f.pod))
}

func (f *fleet) take(ctx context.Context, obj object.API, into *mould) error {
	key := etcdKey(object.KindOf(obj), obj.GetNamespace(), obj.GetName())
	found, err := f.etcd.Get(ctx, key)
	if err != nil {
		return err
	}
	if len(found.Kvs) == 0 {
		return fmt.Errorf("etcd has no key %s", key)
	}
	*into = mould{name: obj.GetName(), uid: string(obj.GetUID()), encoded: string(found.Kvs[0].Value)}
	return nil
}

// grow adds nodes and whole ReplicaSets until there are that many pods.
func (f *fleet) grow(ctx context.Context, pods int) error {
	if missing := pods/podsPerNode - f.nodeCount; missing > 0 {
		err := f.edit(ctx, object.Node, missing, func(i int) clientv3.Op {
			name := numbered("node", f.nodeCount+i)
			return clientv3.OpPut(etcdKey(object.Node, "", name), f.node.cast(name, newUID()))
		})
		if err != nil {
			return err
		}
		f.nodeCount += missing
	}
	for f.setCount < pods/podsPerSet {
		if err := f.addSets(ctx, min(setsPerBatch, pods/podsPerSet-f.setCount)); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) addSets(ctx context.Context, count int) error {
	names, uids := make([]string, count), make([]string, count)
	err := f.edit(ctx, object.ReplicaSet, count, func(i int) clientv3.Op {
		names[i], uids[i] = numbered("app", f.setCount+i), newUID()
		return clientv3.OpPut(etcdKey(object.ReplicaSet, fleetSpace, names[i]), f.set.cast(names[i], uids[i]))
	})
	if err != nil {
		return err
	}
	earlier := f.setCount * podsPerSet
	f.setCount += count
	return f.edit(ctx, object.Pod, count*podsPerSet, func(i int) clientv3.Op {
		set, node := i/podsPerSet, numbered("node", min((earlier+i)/podsPerNode, f.nodeCount-1))
		name := numbered(names[set], i%podsPerSet)
		encoded := f.pod.cast(name, newUID(), f.set.name, names[set], f.set.uid, uids[set], f.node.name, node)
		return clientv3.OpPut(etcdKey(object.Pod, fleetSpace, name), encoded)
	})
}

func newUID() string { return string(uuid.NewUUID()) }
