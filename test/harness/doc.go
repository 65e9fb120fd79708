// Package harness runs black-box scenarios: a real API server, simulated nodes
// and a controller manager binary, ours or (MANAGER=stock) kube-controller-manager. With MANAGER=opt-in,
// ours runs the namespaces of the shared scenarios beside stock, as deploy/opt-in-namespaces.yaml sets it up.
//
//	func TestReplicaSetReplacesPod(t *testing.T) {
//		s := harness.New(t)                // parallel, in its own namespace of the shared cluster
//		rs := harness.ReplicaSet("web", 2) // a plain *appsv1.ReplicaSet; set more fields on it
//		s.Always("at most 2 active", func(pods harness.Pods) bool { return len(pods.Active()) <= 2 })
//		s.Create(rs)
//		s.Await(rs, "2 ready", func() bool { return rs.Status.ReadyReplicas == 2 }) // re-reads rs
//		s.SetFate(simnode.NeverReady())    // all pods here; see also SetFateFunc and SetPodFate
//		s.Delete(s.Pods()[0])
//		s.AwaitEvent(rs, "SuccessfulCreate", "Created pod")
//		s.Settle(rs)                       // the manager has done all that it is going to do
//		harness.Equal(t, "pods created", len(s.History().Created), 3)
//	}
//
// Every method fails the test on an error, and a failed test prints its objects,
// events, the manager's writes and its log. A scenario also fails if the manager
// made a request that its roles deny, or a status write that the server found
// invalid (see Tolerate), or if the manager survived a panic.
//
//   - Act with Create, Edit, EditStatus, Delete, Kubectl, SetPodQuota or s.Client.
//   - Wait with Await, AwaitPods, AwaitGone, AwaitEvent or Eventually; never sleep.
//   - DaemonSets get nodes that nobody else uses: AddNodes, with the template option s.OnOwnNodes().
//   - The shared manager also runs disruption, endpointslice and endpoint: see Service and Slices. Services may be dual-stack.
//   - It also runs the autoscaler, twice a second: see Autoscaler, SetExternalMetric and ServeMetric.
//   - NewPrivate gives a cluster to one scenario, which starts, kills and swaps managers itself.
//   - NewProxied is NewPrivate with a proxy that spoils the manager's requests.
//   - NewOptIn is NewPrivate with the manifest for opt-in namespaces.
//   - Where we differ from stock on purpose, say so with Differs or NotForStock.
//   - A test whose subtests call New must call t.Parallel itself.
//   - There is no garbage collector: a deleted owner's children stay, unless a private
//     scenario names garbagecollector in --controllers.
//
// Run some with: make test-integration RUN=ReplicaSet, or make test-stock RUN=ReplicaSet.
package harness
