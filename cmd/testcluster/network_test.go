package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheAPIServerReachesOnlyLoopback(t *testing.T) {
	t.Parallel()
	_, s := up(t, "--nodes=1", "--apiserver-arg=--runtime-config=batch/v1=true", "--apiserver-arg", "service-node-port-range=31000-31000")
	s.expect(`kubectl create service nodeport hook --tcp=443 --output=jsonpath='{.spec.ports[0].nodePort}'`, "^31000$")
	s.expect(`kubectl top nodes`, "node-1")
	s.expect(`kubectl get --raw /api/v1/nodes/node-1/proxy/healthz`, "^ok$")
	for clientConfig, want := range map[string]string{
		"service: {namespace: default, name: hook}": "no process runs behind the Service default/hook",
		"url: 'https://hook.invalid/'":              "not dialing hook.invalid",
	} {
		s.apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: own}, webhooks: [{
			name: own.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {` + clientConfig + `},
			rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}]}`)
		s.await(`kubectl create secret generic probe --dry-run=server`, want)
	}
}

func TestConversionGoesToLoopbackWithoutAnyConfiguration(t *testing.T) {
	t.Parallel()
	_, s := up(t, "--nodes=0", "--crds=testdata/conversion", "--webhooks=testdata/conversion/service.yaml")
	s.expect(`kubectl get crd --output=jsonpath='{..clientConfig.url}'`, "^https://127.0.0.1:"+s.must(`echo $TESTCLUSTER_WEBHOOK_PORT`)+"/convert$")
}

func TestATemporaryFolderMayHaveAnyName(t *testing.T) {
	t.Parallel()
	odd := filepath.Join(t.TempDir(), "a, b%"+strings.Repeat("c", 110))
	must(t, os.Mkdir(odd, 0o700))
	p := launchWith(t, []string{"TMPDIR=" + odd}, "run", "--nodes=1", "--", "sh", "-c", `kubectl logs --namespace=kube-system daemonset/kube-proxy; basename "$(dirname "$KUBECONFIG")"`)
	if log := p.readLine(); !strings.Contains(log, "simulated") {
		t.Errorf("the log is %q", log)
	}
	sockets := filepath.Join("/tmp", p.readLine())
	p.endsWith(0)
	if _, err := os.Stat(sockets); !os.IsNotExist(err) {
		t.Errorf("%s was left: %v", sockets, err)
	}
}
