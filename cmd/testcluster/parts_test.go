package main

import "testing"

// rightsOfAdmin prints yes if the role admin lets a user list pods.
const rightsOfAdmin = `kubectl create rolebinding ann --clusterrole=admin --user=ann >/dev/null; kubectl auth can-i list pods --as=ann`

func TestTheClusterHasWhatEveryClusterHas(t *testing.T) {
	t.Parallel()
	_, s := up(t, "--crds=testdata/crd.yaml")
	// These are there as soon as it is ready.
	s.expect(`kubectl get clusterrole admin --output=jsonpath='{.rules[*].resources}'`, `"pods"`)
	s.expect(`kubectl get pods --namespace=kube-system`, `kube-proxy-\S+ +1/1 +Running`)
	s.expect(`kubectl get configmaps,storageclasses`, `(?s)kube-root-ca.crt.*standard \(default\)`)
	s.expect(`kubectl get endpoints/kubernetes endpointslices/kubernetes`, `(?s)198.19.255.254:6443.*6443 +198.19.255.254`)

	s.run("roles", testRoles)
	s.run("quotas", testQuotas)
	s.run("credentials", testCredentials)
	s.run("volumes", testVolumes)
	s.run("taints", testTaints)
	s.run("host network", func(s shell) {
		s.must(`kubectl run agent --image=agent --overrides='{"spec": {"hostNetwork": true, "nodeName": "node-2"}}'`)
		s.awaitField("pod/agent", "{.status.podIP}", s.must(`kubectl get node/node-2 --output=jsonpath='{.status.addresses[0].address}'`))
	})
}

func testRoles(s shell) {
	s.await(rightsOfAdmin+" || true; kubectl delete rolebinding ann >/dev/null", "^yes$")
	s.must(`kubectl create rolebinding bob --clusterrole=admin --user=bob; kubectl create clusterrole shelves --verb=get --resource=shelves.shop.example.com
		kubectl label clusterrole shelves rbac.authorization.k8s.io/aggregate-to-view=true`)
	s.await(`kubectl auth can-i get shelves --as=bob`, "^yes$")
	s.must(`kubectl delete clusterrole shelves`)
	s.await(`kubectl auth can-i get shelves --as=bob`, "^no$")
}

func testQuotas(s shell) {
	s.must(`kubectl create quota small --hard=pods=2,requests.cpu=1,count/shelves.shop.example.com=1`)
	s.awaitField("quota/small", "{.status.used.pods}", "0")
	s.must(`kubectl create deployment web --image=web --replicas=0; kubectl set resources deployment web --requests=cpu=300m; kubectl scale deployment web --replicas=6`)
	s.await(`kubectl get deployment web --output=jsonpath='{.status.readyReplicas} {.status.conditions[*].message}'`, "^2 .*exceeded quota")
	s.awaitField("quota/small", `{.status.used.requests\.cpu}`, "600m")
	s.expect(`kubectl get pods --output=name | wc -l`, "^ *2$")
	s.must(`kubectl delete deployment web`)
	s.awaitField("quota/small", "{.status.used.pods}", "0")

	shelf := func(name string) string {
		return `echo '{"apiVersion": "shop.example.com/v1", "kind": "Shelf", "metadata": {"name": "` + name + `"}}' | kubectl create --validate=false -f -`
	}
	s.must(shelf("top"))
	s.expect(shelf("bottom"), "exceeded quota")
	s.must(`kubectl delete shelf top`)
	s.await(shelf("bottom"), "created")
}

func testCredentials(s shell) {
	const authority = `{.data.ca\.crt}`
	trusted := s.must(`kubectl config view --raw --output=jsonpath='{.clusters[0].cluster.certificate-authority-data}' | base64 -d`)
	s.awaitField("configmap/kube-root-ca.crt", authority, trusted)
	s.must(`kubectl patch configmap kube-root-ca.crt --patch='{"data": {"ca.crt": "wrong"}}'`)
	s.awaitField("configmap/kube-root-ca.crt", authority, trusted)

	s.apply(`{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: robot, annotations: {kubernetes.io/service-account.name: robot}}}`)
	s.must(`kubectl create serviceaccount robot`)
	s.await(`kubectl config set-credentials robot --token="$(kubectl get secret robot --output=jsonpath='{.data.token}' | base64 -d)"
		kubectl auth whoami --user=robot </dev/null`, "system:serviceaccount:credentials:robot")
	s.must(`kubectl delete serviceaccount robot`)
	s.await(`kubectl get secret robot`, "NotFound")
}

func testVolumes(s shell) {
	claim := func(name, more string) string {
		return `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ` + name + `}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}` + more + `}}`
	}
	s.apply(claim("made", "") + "\n---\n" + claim("brought", ", storageClassName: manual") + `
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: own}, spec: {storageClassName: manual, accessModes: [ReadWriteOnce], capacity: {storage: 5Gi}, hostPath: {path: /data}}}`)
	s.awaitField("pvc/made", "{.status.phase} {.spec.storageClassName}", "Bound standard")
	s.awaitField("pvc/brought", "{.status.phase} {.spec.volumeName} {.status.capacity.storage}", "Bound own 5Gi")
	made := "pv/" + s.must(`kubectl get pvc/made --output=jsonpath='{.spec.volumeName}'`)
	s.must(`kubectl patch pvc made --patch='{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}'`)
	s.awaitField("pvc/made", "{.status.capacity.storage}", "2Gi")
	s.awaitField(made, "{.status.phase} {.spec.capacity.storage}", "Bound 2Gi")

	s.must(`kubectl delete pvc made brought`)
	s.await(`kubectl get `+made, "NotFound")
	s.awaitField("pv/own", "{.status.phase}", "Released")
	s.must(`kubectl delete pv/own --timeout=1m`)
}

func testTaints(s shell) {
	s.apply(`{apiVersion: v1, kind: Node, metadata: {name: tainted}, spec: {unschedulable: true}}`)
	for name, toleration := range map[string]string{"at-once": `"key": "other"`, "soon": `"tolerationSeconds": 1, "effect": "NoExecute"`, "never": `"key": "broken"`} {
		s.must(`kubectl run ` + name + ` --image=app --overrides='{"spec": {"nodeName": "tainted", "tolerations": [{"operator": "Exists", ` + toleration + `}]}}'`)
	}
	s.must(`kubectl wait pods --all --for=condition=Ready; kubectl taint node tainted broken:NoExecute`)
	s.await(`kubectl get pods --output=name`, "^pod/never$")
}

func TestEachPartCanBeOff(t *testing.T) {
	t.Parallel()
	_, s := up(t, "--nodes=1", "--without=roles,quotas,root-ca,tokens,storage-class,persistent-volumes,taint-eviction,system-pods,api-endpoints,host-network")
	s.must(`kubectl create quota small --hard=pods=1; kubectl taint node node-1 broken:NoExecute
		kubectl run agent --image=agent --overrides='{"spec": {"hostNetwork": true, "nodeName": "node-1"}}'`)
	s.apply(`{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: token, annotations: {kubernetes.io/service-account.name: default}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	s.awaitField("pvc/data", "{.status.phase}", "Bound")
	s.await(`kubectl get pod agent --output=jsonpath='{.status.podIP}'`, `^10\.`)
	s.expect(rightsOfAdmin, "^no$")
	s.expect(`kubectl get quota/small secret/token --output=jsonpath='{..used}{..data}'`, "^$")
	s.expect(`kubectl get pv,storageclasses,daemonsets,endpointslices --all-namespaces --output=name; kubectl get configmaps --output=name`, "^$")
}
