version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - godox
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # Imports point down the list of folders in docs/architecture.md.
    depguard:
      rules:
        kube:
          list-mode: lax
          files: ["**/internal/kube/**", "**/pkg/expectations/**", "**/internal/panics/**", "**/internal/excerpt/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "kube is the lowest layer"}
        informer:
          list-mode: lax
          files: ["**/internal/informer/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/informer
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/panics
            - github.com/workloadcontrollermanager/workload-controller-manager/pkg/expectations
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "informers know objects, and nothing of passes"}
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/informer$
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/panics
            - k8s.io/client-go/util/workqueue
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "the engine knows no client, no rule and no controller"}
            - {pkg: k8s.io/client-go, desc: "the engine imports no client"}
        rules:
          list-mode: lax
          files: ["**/internal/rules/**", "**/internal/rollout/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric$
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rules
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "rules are pure, and know no controller"}
            - {pkg: k8s.io/client-go, desc: "rules and planners have no client"}
        planners:
          list-mode: lax
          files: ["**/pkg/controller/*/plan*.go", "**/pkg/controller/*/status*.go", "**/pkg/controller/cronjob/internal/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric$
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rules
            - github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob/internal/
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "planners are pure"}
            - {pkg: k8s.io/client-go, desc: "rules and planners have no client"}
        controllers:
          list-mode: lax
          files: ["**/pkg/controller/*/*.go", "**/pkg/controller/internal/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric$
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rules
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/informer$
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting
            - github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/internal/
            - github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/cronjob/internal/
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "a controller reaches the world only through the engine, and imports no other controller"}
        housekeeping:
          list-mode: lax
          files: ["**/internal/housekeeping/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/informer
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "housekeeping knows no controller and no manager"}
        manager:
          list-mode: lax
          files: ["**/internal/manager/**", "!$test"]
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect, desc: "this builds on the manager"}
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated, desc: "this builds on the manager"}
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster, desc: "this builds on the manager"}
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/internal/commands, desc: "this builds on the manager"}
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster, desc: "this builds on the manager"}
        inspect:
          list-mode: lax
          files: ["**/internal/inspect/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/informer$
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/engine
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rules
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "inspect calls planners through the catalog, and knows no command line"}
        simulated:
          list-mode: lax
          files: ["**/internal/simulated/**", "!$test"]
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster, desc: "this builds on what is simulated"}
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/internal/commands, desc: "this builds on what is simulated"}
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/pkg/, desc: "this builds on what is simulated"}
        commands:
          list-mode: lax
          files: ["**/internal/commands/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "commands print what inspect finds, and run no controller"}
        testcluster:
          list-mode: lax
          files: ["**/internal/testcluster/**", "!$test"]
          allow:
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated
            - github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/, desc: "the test cluster runs controllers through package simcluster"}
        product:
          list-mode: lax
          files: ["**/cmd/**", "**/internal/**", "**/pkg/**", "!$test"]
          deny:
            - {pkg: github.com/workloadcontrollermanager/workload-controller-manager/test/, desc: "only tests use this"}
    funlen:
      lines: 60
      statements: -1
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A table of cases is as long as the rule has corners.
      - path: _test\.go
        linters: [funlen]
      # Ginkgo and Gomega are written for dot imports.
      - path: (suite|controller)_test\.go
        text: dot.imports

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
