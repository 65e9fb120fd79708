.DEFAULT_GOAL := help
.NOTPARALLEL:

export CGO_ENABLED := 0
export GOFLAGS := $(sort $(GOFLAGS) -trimpath -buildvcs=false)

RUN ?= .
RUNS ?= 3
K8S_VERSIONS ?= 1.32.3 1.33.4 1.34.3
IMAGE ?= localhost/workload-controller-manager:latest
ARCHES ?= amd64 arm64
SYSTEMS ?= linux darwin
COMPLETION := cmd/kubectl-workloads/kubectl_complete-workloads

# The version must parse as a semantic one, also before the first tag and outside a checkout.
COMMIT := $(shell git rev-parse HEAD 2>/dev/null)
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || \
	echo "v0.0.0-g$$(git describe --always --exclude '*' --dirty 2>/dev/null || echo unknown)")
LDFLAGS := -s -w $(foreach pkg,k8s.io/component-base/version k8s.io/client-go/pkg/version,\
	-X $(pkg).gitVersion=$(VERSION) -X $(pkg).gitCommit=$(COMMIT))

# With no package argument, go test also shows what a passing suite prints.
SCENARIOS = go test -C test/integration -count=1 -timeout=30m -run '$(value RUN)' $(TESTFLAGS)
TESTCLUSTER = assets=$$(hack/control-plane.sh) && KUBEBUILDER_ASSETS=$$assets exec bin/testcluster run
DEMO = go build -o bin/demo ./hack/demo && PATH=$$PWD/bin:$$PATH && $(TESTCLUSTER) --fates hack/demo/fates.txt --without system-pods $(if $(MANAGER),--controllers none) -- \
	bin/demo $(if $(MANIFESTS),--manifests '$(MANIFESTS)') $(if $(MANAGER),--manager '$(MANAGER)')

.PHONY: help build docs transcripts lint test test-unit test-simulation soak test-integration test-stock test-opt-in test-versions bench demo cluster
.PHONY: test-alerts test-checks dist programs image push e2e test-example test-operator test-kubectl test-helm

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo
	@echo '  RUN=<regexp> narrows the tests, TESTFLAGS=-v lists them, K8S_VERSION=<x.y.z> picks the control plane.'

build: ## Build the static binaries of cmd/ into bin/
	@go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...
	@cp $(COMPLETION) bin

docs: ## Regenerate docs/flags.md
	go test ./cmd/controller-manager -run FlagsDoc -update

transcripts: ## Regenerate the output in pkg/controller/*/testdata/*.txt
	go test -count=1 -run '$(value RUN)' ./test/transcript -update

lint: ## Check formatting and run the linters
	"$$(go -C hack/tools tool -n golangci-lint)" run ./...
	cd hack/image && "$$(go -C ../tools tool -n golangci-lint)" run ./...
	cd examples/operator && "$$(go -C ../../hack/tools tool -n golangci-lint)" run ./...

test: test-unit test-simulation test-integration test-example test-kubectl $(if $(filter Linux,$(shell uname -s)),test-operator) ## Run the unit tests, the simulation, the scenarios and the examples

# The packages that start a cluster mostly wait, so more run at once than there are cores.
# test/growth has one goroutine, and would only be slower under the race detector.
test-unit: ## Run the unit tests with the race detector
	@hack/control-plane.sh >/dev/null
	bwrap=$$(hack/bubblewrap.sh) && PATH=$$PATH:$$bwrap CGO_ENABLED=1 go test -race -p $$(($$(getconf _NPROCESSORS_ONLN) + 2)) -run '$(value RUN)' $(TESTFLAGS) \
		$$(go list ./... | grep -v -e /test/integration -e /test/simulation -e /test/growth)
	go test -run '$(value RUN)' $(TESTFLAGS) ./test/growth
	go -C hack/image test -run '$(value RUN)' $(TESTFLAGS) .

test-simulation: ## Run 2,000 seeds of the fault simulation, or replay SEED=<n>
	go test -count=1 -run '$(value RUN)' $(TESTFLAGS) ./test/simulation $(if $(SEED),-first=$(SEED) -seeds=1)

soak: ## Run 100,000 seeds of the fault simulation
	go test -count=1 -timeout=0 ./test/simulation -seeds=100000

test-integration: build ## Run the scenarios against our binary on a real API server
	$(SCENARIOS)

test-helm: build ## Run real Helm 3 and Helm 4, or HELM=<programs>, through stepped rollouts and helm test
	@programs=$${HELM:-$$(hack/helm.sh)} && for program in $$programs; do \
		"$$program" version --short && \
		HELM=$$program go test -count=1 -tags helm -run TestHelm $(TESTFLAGS) ./test/integration ./cmd/testcluster || exit; \
	done

test-example: ## Run the envtest suite of examples/operator
	assets=$$(hack/control-plane.sh) && KUBEBUILDER_ASSETS=$$assets go -C examples/operator test -count=1 -run '$(value RUN)' $(TESTFLAGS) .

test-operator: build ## Run the end-to-end suite of examples/operator, as a user other than root
	hack/operator-e2e.sh

test-alerts: ## Test deploy/alerts.yaml with promtool
	promtool=$$(hack/prometheus.sh promtool) && "$$promtool" test rules test/alerts/*.yaml

test-checks: ## Run the scripts of examples/checks, with curl and a real Prometheus
	prometheus=$$(hack/prometheus.sh prometheus) && PROMETHEUS=$$prometheus go test -count=1 -tags prometheus $(TESTFLAGS) ./test/checks

test-kubectl: build ## Run examples/e2e.sh under testcluster run
	$(TESTCLUSTER) -- examples/e2e.sh

test-stock: ## Run the same scenarios against kube-controller-manager
	MANAGER=stock $(SCENARIOS)

# These files have the scenarios of the four kinds, of steps and of aborts.
test-opt-in: FILES = deployment_* replicaset_* statefulset_* daemonset_* revision_* steps_* rollout_* optin_* inspect_rollout_* namespaces_*
test-opt-in: build ## Run the scenarios of the four kinds in opt-in namespaces, beside kube-controller-manager
	@cd test/integration && names=$$(sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' $(FILES) | grep -E '$(value RUN)' | paste -s -d '|' -) && \
		MANAGER=opt-in go test -count=1 -timeout=30m -tags slow -run "^($$names)\$$" $(TESTFLAGS)

test-versions: build ## Run the scenarios on each version in K8S_VERSIONS
	@for version in $(K8S_VERSIONS); do \
		echo "Kubernetes $$version"; \
		KUBEBUILDER_ASSETS= K8S_VERSION=$$version $(SCENARIOS) || exit; \
	done

bench: ## Measure our binary against kube-controller-manager; BENCH=<names>, RUNS=<n>, BENCHFLAGS=-help
	@go build -o bin/bench ./test/bench && exec bin/bench -bench '$(BENCH)' -runs $(RUNS) $(BENCHFLAGS)

demo: build ## Watch examples/, or MANIFESTS=<file or folder>, converge on a local cluster
	@$(DEMO)

cluster: build ## Keep that cluster running, for kubectl
	@$(DEMO) --keep

dist: ## Build archives for each of SYSTEMS and ARCHES, with their checksums, in dist/
	@rm -f dist/*.tar.gz
	@for os in $(SYSTEMS); do for arch in $(ARCHES); do \
		name=workload-controller-manager-$(VERSION)-$$os-$$arch; \
		GOOS=$$os GOARCH=$$arch go build -ldflags '$(LDFLAGS)' -o dist/$$name/ ./cmd/... && \
		cp -R $(COMPLETION) LICENSE README.md CHANGELOG.md deploy docs dist/$$name && \
		rm dist/$$name/deploy/*.go && tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit; \
	done; done
	@cd dist && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz | tee SHA256SUMS

programs:
	@for arch in $(ARCHES); do \
		GOOS=linux GOARCH=$$arch go build -ldflags '$(LDFLAGS)' -o dist/$$arch/controller-manager ./cmd/controller-manager || exit; \
	done

image: programs ## Build dist/workload-controller-manager-<arch>.tar for each of ARCHES, named IMAGE
	@for arch in $(ARCHES); do \
		tarball=dist/workload-controller-manager-$$arch.tar; \
		go -C hack/image run . -program "$$PWD/dist/$$arch/controller-manager" -tag '$(IMAGE)' -output "$$PWD/$$tarball" && \
		echo "$$tarball" || exit; \
	done

push: ## Send the image for ARCHES to IMAGE=<registry>/<name>:<tag>, and write dist/kustomization.yaml
	@[ '$(origin IMAGE)' != file ] || { echo 'Name the image, as in: make push IMAGE=registry.example.com/workload-controller-manager:v1' >&2; exit 1; }
	@$(MAKE) --no-print-directory programs
	@go -C hack/image run . -push $(foreach arch,$(ARCHES),-program "$$PWD/dist/$(arch)/controller-manager") -tag '$(IMAGE)' -output "$$PWD/dist/kustomization.yaml"
	@cp deploy/opt-in-namespaces.yaml dist

e2e: ARCHES = $(shell go env GOHOSTARCH)
e2e: image ## Install both ways, and hand back, under a real kubelet and containerd (needs root)
	@hack/e2e/run.sh dist/workload-controller-manager-$(ARCHES).tar
