package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The command is left with all orphans below it, and reaps none. So does process 1 of many a CI container.
func init() {
	if os.Getenv(beTheCommand) != "" {
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, the tests only ask less.
	}
}

// writeFates returns the flag for a fates file with these rules.
func writeFates(t testing.TB, rules string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fates")
	must(t, os.WriteFile(path, []byte(rules), 0o600))
	return "--fates=" + path
}

// pod has one container that runs a script, unless spec, which is YAML in flow style, has more.
func pod(name, script, container, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}}, spec: {
		containers: [{name: main, image: host, command: [sh, -ec, %q], %s}], %s}}`, name, script, container, spec)
}

const (
	idle      = `trap exit TERM; while :; do sleep 1 & wait; done`
	firstExit = "{.status.containerStatuses[0].state.terminated"
	lastExit  = "{.status.containerStatuses[0].lastState.terminated"
)

func TestPodsThatRun(t *testing.T) {
	t.Parallel()
	programs := t.TempDir()
	if printed, err := exec.CommandContext(t.Context(), "go", "build", "-o", programs, "./testdata/web").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	must(t, os.WriteFile(filepath.Join(programs, "text"), nil, 0o600))
	must(t, os.WriteFile(filepath.Join(programs, "script"), []byte("#!/no/such/python"), 0o700))
	_, s := up(t, writeFates(t, strings.ReplaceAll(`image */web -> run=DIR/web
		image missing -> run=DIR/missing
		image text -> run=DIR/text
		image host -> run
		image curlimages/curl -> run
		image script -> run=DIR/script
		image proxy -> container=proxy, never-ready`, "DIR", programs)))
	s.run("environment", testEnvironment)
	s.run("files", testFiles)
	s.run("held back", testWhatHoldsAPodBack)
	s.run("isolation", testIsolation)
	s.run("life", testLife)
	s.run("stopping", testStopping)
	s.run("probes", testProbes)
	s.run("hanging probe", testHangingProbe)
	s.run("sidecars", testSidecars)
	s.run("attach", testAttach)
	s.run("reaching", testReachingAPod)
	s.run("bad programs", testBadPrograms)
	s.run("canary", testCanary)
}

func testEnvironment(s shell) {
	s.must(`kubectl create configmap settings --from-literal=COLOUR=red; kubectl create secret generic login --from-literal=password='a b'`)
	s.apply(pod("env", `echo '$(GREETING) $$(GREETING)'; echo $APP_COLOUR "$PASSWORD" $NAME $MEBIBYTES ${ABSENT-unset} $(id -u) $PWD; [ -n "$IP" ]`, `
		workingDir: /usr/src/app, securityContext: {runAsUser: 1234}, resources: {limits: {memory: 64Mi}}, envFrom: [{prefix: APP_, configMapRef: {name: settings}}], env: [
			{name: NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}},
			{name: GREETING, value: "hello $(NAME)"}, {name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}},
			{name: ABSENT, valueFrom: {secretKeyRef: {name: none, key: k, optional: true}}},
			{name: MEBIBYTES, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}]`, "restartPolicy: Never"))
	s.awaitField("pod/env", "{.status.phase}", "Succeeded")
	s.expect(`kubectl logs env`, `^hello env \$\(GREETING\)\nred a b env 64 unset 1234 /usr/src/app$`)

	// The token is the pod's own, and has no more rights than its account.
	s.must(`kubectl create role reader --verb=get --resource=configmaps; kubectl create rolebinding reader --role=reader --serviceaccount=$NAMESPACE:default`)
	s.apply(pod("client", `cd /var/run/secrets/kubernetes.io/serviceaccount; for path in configmaps/settings secrets/login; do
		curl -so /dev/null -w '%{http_code} ' --cacert ca.crt -H "Authorization: Bearer $(cat token)" https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/api/v1/namespaces/$(cat namespace)/$path
		done`, "", "restartPolicy: Never"))
	s.await(`kubectl logs client`, "^200 403$")
}

func testFiles(s shell) {
	s.must(`kubectl create configmap site --from-literal=page=old --from-literal=other=1`)
	s.apply(pod("files", idle, `securityContext: {readOnlyRootFilesystem: true}, volumeMounts: [
		{name: site, mountPath: /usr/share/site}, {name: site, mountPath: /etc/page, subPath: page}, {name: all, mountPath: /all}, {name: work, mountPath: /all/work, subPath: made}]`, `
		initContainers: [{name: fill, image: host, command: [sh, -c, "mkdir /work/made; echo filled >/work/made/file"], volumeMounts: [{name: work, mountPath: /work}]}],
		volumes: [{name: site, configMap: {name: site}}, {name: work, emptyDir: {}}, {name: all, projected: {sources: [
			{configMap: {name: site, items: [{key: page, path: deep/page, mode: 256}]}}, {secret: {name: later, optional: true}},
			{downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}]}}]`))
	s.must(`kubectl wait pod/files --for=condition=Ready --timeout=1m`)
	const show = `kubectl exec files -c main -- sh -c 'echo $(ls /usr/share/site) / $(cat /usr/share/site/page) $(cat /etc/page) $(cat /all/deep/page /all/cert) $(cat /all/labels)' 2>/dev/null`
	s.expect(show, `^other page / old old old app="files"$`)
	s.expect(`kubectl exec files -c main -- sh -c 'cat /all/work/file; stat -Lc %a /all/deep/page; touch /all/work/new /all/new /new 2>&1'`, "(?s)^filled\n400\n[^\n]*/all/new.*Read-only.*/new.*Read-only")
	s.must(`kubectl patch configmap site --patch='{"data": {"page": "new", "other": null}}'; kubectl create secret generic later --from-literal=cert=+cert; kubectl label pod files tier=1`)
	s.await(show, `^page / new old new\+cert app="files" tier="1"$`)
}

func testWhatHoldsAPodBack(s shell) {
	const never = "restartPolicy: Never, "
	s.apply(strings.Join([]string{
		pod("volume", "cat /s/key", "volumeMounts: [{name: s, mountPath: /s}]", never+"volumes: [{name: s, secret: {secretName: late}}]"),
		pod("variable", "echo $key", "envFrom: [{secretRef: {name: late}}]", never),
		pod("host", "true", "volumeMounts: [{name: h, mountPath: /h}]", never+"volumes: [{name: h, hostPath: {path: /}}]"),
		pod("dots", "true", `env: [{name: UP, value: ../..}], volumeMounts: [{name: e, mountPath: /e, subPathExpr: $(UP)}]`, never+"volumes: [{name: e, emptyDir: {}}]"),
		pod("link", "true", "volumeMounts: [{name: e, mountPath: /e, subPath: out}]",
			never+`volumes: [{name: e, emptyDir: {}}], initContainers: [{name: i, image: host, command: [ln, -s, ../.., /e/out], volumeMounts: [{name: e, mountPath: /e}]}]`),
		pod("root", "true", "securityContext: {runAsUser: 0, runAsNonRoot: true}", never),
	}, "\n---\n"))
	for name, want := range map[string]string{
		"volume": `FailedMount.*"late" not found`, "variable": `CreateContainerConfigError.*"late" not found`,
		"host": "FailedMount.*hostPath is refused", "dots": "FailedMount.*escapes", "link": "FailedMount.*escapes", "root": "CreateContainerConfigError.*runAsNonRoot",
	} {
		s.await(`kubectl events --for=pod/`+name, want)
		s.awaitField("pod/"+name, "{.status.phase}", "Pending")
	}
	s.must(`kubectl create secret generic late --from-literal=key=value`)
	s.await(`kubectl logs volume; kubectl logs variable`, "^valuevalue$")
	s.must(`kubectl delete pods --all --timeout=20s`)
}

func testIsolation(s shell) {
	secret := filepath.Join(s.t.TempDir(), "secret")
	must(s.t, os.WriteFile(secret, nil, 0o600))
	server := s.must(`kubectl config view --output=jsonpath='{.clusters[0].cluster.server}'`)
	s.apply(pod("inside", idle, "", ""))
	s.must(`kubectl wait pod/inside --for=condition=Ready --timeout=1m`)
	s.expect(`kubectl exec inside -- sh -c 'ls `+secret+`; touch /usr/file' 2>&1`, "(?s)No such file.*Read-only")
	s.expect(`kubectl exec inside -- sh -c 'env | grep -c `+beTheCommand+`; cat /proc/1/comm /proc/sys/kernel/hostname; grep -c : /proc/net/route'`, "^0\nsh\ninside\n0")
	// Neither straight nor through the proxy does it reach a port of this machine.
	s.expect(`kubectl exec inside -- curl -sSk `+server, "(?i)connect")
	s.expect(`kubectl exec inside -- curl -sS --noproxy '' `+strings.Replace(server, "https", "http", 1), "a pod may reach nothing else")
	s.must(`kubectl run sneaky --image=other --annotations=workload-controller-manager/fate=run --command -- touch /tmp/file`)
	s.await(`kubectl events --for=pod/sneaky`, "only the file of --fates can say run")
}

func testLife(s shell) {
	s.apply(pod("crash", `echo run >>/e/runs; runs=$(wc -l </e/runs); echo "run $runs"; [ $runs = 3 ] && exec sleep 600; printf 'gave up' >/dev/termination-log; exit 7`,
		"volumeMounts: [{name: e, mountPath: /e}]", "terminationGracePeriodSeconds: 0, volumes: [{name: e, emptyDir: {}}]"))
	s.awaitField("pod/crash", "{.status.containerStatuses[0].ready} {.status.containerStatuses[0].restartCount} "+lastExit+".exitCode} "+lastExit+".message}", "true 2 7 gave up")
	s.await(`kubectl logs crash; kubectl logs --previous crash`, "^run 3\nrun 2$")

	s.apply(pod("order", "cat /e/order; echo last words; exit 3", "terminationMessagePolicy: FallbackToLogsOnError, volumeMounts: [{name: e, mountPath: /e}]", `
		restartPolicy: Never, volumes: [{name: e, emptyDir: {}}], initContainers: [
			{name: one, image: host, command: [sh, -c, "sleep 0.3; echo one >>/e/order"], volumeMounts: [{name: e, mountPath: /e}]},
			{name: simulated, image: other},
			{name: side, image: host, restartPolicy: Always, command: [sh, -c, "trap 'exit 9' TERM; sleep 0.3; echo side >>/e/order; sleep 600 & wait"],
				startupProbe: {exec: {command: [grep, side, /e/order]}, timeoutSeconds: 30}, volumeMounts: [{name: e, mountPath: /e}]}]`))
	s.awaitField("pod/order", "{.status.phase} "+firstExit+".exitCode} "+firstExit+".message} {.status.initContainerStatuses[*].state.terminated.exitCode}", "Failed 3 one\nside\nlast words 0 0 9")

	s.apply(`{apiVersion: v1, kind: Pod, metadata: {name: mixed}, spec: {containers: [{name: main, image: registry/web}, {name: proxy, image: proxy}]}}`)
	s.awaitField("pod/mixed", "{.status.phase} {.status.containerStatuses[*].ready}", "Running true false")
	s.await(`kubectl logs mixed --container=main`, "serving")
}

func testStopping(s shell) {
	s.apply(pod("polite", `trap 'cat /tmp/hook; exit 5' TERM; echo up; sleep 600 & wait`, `lifecycle: {preStop: {exec: {command: [sh, -c, "echo told >/tmp/hook"]}}}`, "") + "\n---\n" +
		pod("deaf", "echo up; exec sleep 600", "", "terminationGracePeriodSeconds: 1") + "\n---\n" +
		pod("late", idle, "", "restartPolicy: Never, activeDeadlineSeconds: 1"))
	s.await(`kubectl logs polite; kubectl logs deaf`, "^up\nup$")
	s.expect(`kubectl logs --follow polite | { read -r line; kubectl delete pod polite >/dev/null; cat; }`, "^told$")
	s.must(`kubectl patch pod deaf --patch='{"metadata": {"finalizers": ["example.com/keep"]}}'; kubectl delete pod deaf --wait=false`)
	s.awaitField("pod/deaf", firstExit+".exitCode}", "137")
	s.awaitField("pod/late", "{.status.phase} {.status.reason}", "Failed DeadlineExceeded")
}

func testHangingProbe(s shell) {
	s.apply(pod("hangs", idle, "livenessProbe: {exec: {command: [sleep, '600']}, initialDelaySeconds: 1, failureThreshold: 1}", "restartPolicy: OnFailure"))
	s.await(`kubectl get pod hangs --output=jsonpath='{.status.containerStatuses[0].restartCount}'`, "^[2-9]")
	s.must(`kubectl delete pod hangs --timeout=1m`)
}

func testSidecars(s shell) {
	sidecar := func(name, script, more string) string {
		return fmt.Sprintf(`{name: %s, image: host, restartPolicy: Always, command: [sh, -c, %q], volumeMounts: [{name: e, mountPath: /e}], %s}`, name, script, more)
	}
	with := func(sidecars ...string) string {
		return "restartPolicy: Never, volumes: [{name: e, emptyDir: {}}], initContainers: [" + strings.Join(sidecars, ", ") + "]"
	}
	const isUp = `env: [{name: UP, value: /tmp/up}], startupProbe: {exec: {command: [cat, $(UP)]}, timeoutSeconds: 30}`
	s.apply(pod("broken", "true", "", with(sidecar("side", "exit 1", "startupProbe: {tcpSocket: {port: 1}}"))) + "\n---\n" + pod("two", "true", "", with(
		sidecar("first", `trap 'test -e /e/done; exit $?' TERM; touch /tmp/up; sleep 600 & wait`, isUp),
		sidecar("second", `trap 'sleep 1; touch /e/done; exit 0' TERM; touch /tmp/up; sleep 600 & wait`, isUp))))
	s.await(`kubectl get pod broken --output=jsonpath='{.status.phase} {.status.initContainerStatuses[0].restartCount}'`, "^Pending [3-9]")
	s.awaitField("pod/two", "{.status.phase} {.status.initContainerStatuses[*].restartCount} {.status.initContainerStatuses[*].state.terminated.exitCode}", "Succeeded 0 0 0 0")

	s.apply(`{apiVersion: v1, kind: Pod, metadata: {name: half}, spec: {terminationGracePeriodSeconds: 600, containers: [
		{name: deaf, image: host, command: [sleep, "600"]}, {name: polite, image: host, command: [sh, -c, "trap 'exit 5' TERM; echo up; sleep 600 & wait"]}]}}`)
	s.await(`kubectl logs half --container=polite`, "^up$")
	s.must(`kubectl delete pod half --wait=false`)
	s.awaitField("pod/half", "{.status.containerStatuses[*].ready} {.status.containerStatuses[1].state.terminated.exitCode}", "true false 5")
	s.must(`kubectl delete pod half --grace-period=1 --timeout=1m`)
}

func testAttach(s shell) {
	s.expect(`echo typed | kubectl run once --image=host --restart=Never --rm --stdin --quiet --command -- sh -c 'echo first; cat; sleep 1; echo last; exit 3' 2>/dev/null || echo $?`,
		"^first\ntyped\nlast\n3$")
}

func testProbes(s shell) {
	const fast = "periodSeconds: 1, failureThreshold: 1, timeoutSeconds: 30"
	web := func(name, probes string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `}, spec: {containers: [{name: main, image: registry/web, ports: [{name: http, containerPort: 80}], ` + probes + `}]}}`
	}
	s.apply(web("ready", "readinessProbe: {httpGet: {port: http, path: /healthz}, "+fast+"}") + "\n---\n" +
		web("live", "startupProbe: {tcpSocket: {port: 80}}, readinessProbe: {grpc: {port: 9090}}, livenessProbe: {exec: {command: [test, '!', -e, /tmp/sick]}, "+fast+"}") + "\n---\n" +
		web("wrong", "readinessProbe: {grpc: {port: 9090, service: other}, "+fast+"}"))
	s.must(`kubectl wait pods ready live --for=condition=Ready --timeout=1m; kubectl exec ready -- touch /tmp/sick; kubectl exec live -- touch /tmp/sick`)
	const state = "{.status.containerStatuses[0].ready} {.status.containerStatuses[0].restartCount}"
	s.awaitField("pod/ready", state, "false 0")
	s.awaitField("pod/live", state, "true 1")
	s.await(`kubectl events --types=warning`, "Readiness probe failed: .*503")
	s.await(`kubectl events --for=pod/wrong`, "Readiness probe failed: .*unknown service")
	s.awaitField("pod/wrong", state, "false 0")
}

const webDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {
	metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "registry/web:1", command: [/in/the/image, -a], args: [$(VERSION)],
	env: [{name: VERSION, value: v1}], ports: [{name: http, containerPort: 80}], readinessProbe: {httpGet: {port: http, path: /healthz}}}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 8080, targetPort: http}]}}`

func testReachingAPod(s shell) {
	s.apply(webDeployment + "\n---\n" + pod("client", idle, "", ""))
	s.must(`kubectl rollout status deployment/web --timeout=1m; kubectl wait pod/client --for=condition=Ready --timeout=1m`)
	s.expect(`kubectl logs --timestamps deployment/web 2>/dev/null`, `^\S+Z serving with \[-a v1\]$`)
	s.expect(`kubectl exec deployment/web -- ls /in/the/image /run/secrets/kubernetes.io/serviceaccount/token >/dev/null && echo found`, "found")
	ip := s.must(`kubectl get service/web --output=jsonpath='{.spec.clusterIP}'`)
	s.expect(`kubectl exec client -- curl -s web:8080 web.$NAMESPACE.svc.cluster.local:8080 | sort -u | wc -l`, "^ *2$")
	s.expect(`kubectl exec client -- curl -s --proxytunnel `+ip+`:8080`, "^v1 web-")
	s.expect(`kubectl exec client -- curl -s web:80`, "has no port 80")
	s.expect(`kubectl get --raw /api/v1/namespaces/$NAMESPACE/services/web:8080/proxy/`, "^v1 web-")
	s.expect(`echo typed | kubectl exec --stdin client -- sh -c 'cat; exit 4' 2>/dev/null || echo $?`, "^typed\n4$")

	forward := exec.CommandContext(s.t.Context(), "sh", "-ec", s.exports+`exec kubectl port-forward --address=127.0.0.1 service/web :8080`)
	printed, err := forward.StdoutPipe()
	must(s.t, err)
	must(s.t, forward.Start())
	s.t.Cleanup(func() { _ = forward.Wait() }) // The end of the test kills it.
	var address string
	_, err = fmt.Fscanf(printed, "Forwarding from %s", &address)
	must(s.t, err)
	s.expect(`curl -s --noproxy '*' `+address, "^v1 web-")

	terminal := exec.CommandContext(s.t.Context(), "sh", "-ec", s.exports+`exec kubectl exec -it client -- sh -c 'test -t 0 && echo a terminal'`)
	screen, err := pty.Start(terminal)
	must(s.t, err)
	defer screen.Close()
	if shown, _ := io.ReadAll(screen); terminal.Wait() != nil || !strings.Contains(string(shown), "a terminal") {
		s.t.Errorf("exec -it shows %q", shown)
	}
}

func testBadPrograms(s shell) {
	for name, c := range map[string]struct{ arguments, want string }{
		"missing": {"--image=missing", `fates:2 \(image missing -> run=\S+\).*no such file`},
		"text":    {"--image=text", `fates:3 .*permission denied`},
		"command": {"--image=host --command -- no-such-command", `fates:4 .*no-such-command: No such file`},
		"script":  {"--image=script", `fates:6 .*interpreter`},
		"nothing": {"--image=host", `fates:4 .*has no command`},
	} {
		s.must(`kubectl run ` + name + ` --restart=Never ` + c.arguments)
		s.await(`kubectl get pod `+name+` --output=jsonpath='{.status.phase} `+firstExit+`.reason} `+firstExit+`.exitCode} `+firstExit+`.message}'`, "^Failed StartError 128 .*"+c.want)
	}
	s.must(`kubectl run again --image=missing`)
	s.awaitField("pod/again", "{.status.containerStatuses[0].state.waiting.reason} "+lastExit+".reason}", "CrashLoopBackOff StartError")
}

// testCanary uses the smoke test that is shipped.
func testCanary(s shell) {
	const annotate = "kubectl annotate deployment web workload-controller-manager/"
	const answers = `kubectl exec client -- curl -s web:8080 web:8080 web:8080 web:8080 | cut -d' ' -f1 | sort -u`
	s.apply(webDeployment + "\n---\n" + pod("client", idle, "", ""))
	s.must(`sed 's/backoffLimit: 2/backoffLimit: 0/' ../../examples/checks/smoke-test.yaml | kubectl apply -f -; kubectl rollout status deployment/web --timeout=1m
		` + annotate + "steps=1:0s; " + annotate + "check=web-smoke-test; " + annotate + "label-canary=true; " + annotate + "abort-on-failure=true")

	s.must(`kubectl set env deployment/web VERSION=v2; kubectl rollout status deployment/web --timeout=1m`)
	s.await(`kubectl get jobs`, "Complete")
	s.await(answers, "^v2$")

	s.must(`kubectl set env deployment/web VERSION=v3 STATUS=500`)
	s.await(`kubectl get deployment web --output=jsonpath='{.status.conditions[?(@.type=="Stalled")].message}'`, "returned error: 500")
	s.await(answers, "^v2$")
	s.awaitField("deployment/web", "{.status.replicas} {.status.readyReplicas}", "2 2")
}
