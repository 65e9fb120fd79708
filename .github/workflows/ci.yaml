name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      # The takeover scenarios need kube-controller-manager, which only conda-forge supplies.
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu keeps user namespaces, which pods that run need, from programs that it has no profile for.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
