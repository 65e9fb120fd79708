//go:build helm

package main

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

func TestHelm(t *testing.T) {
	program, err := exec.LookPath(cmp.Or(os.Getenv("HELM"), "helm"))
	must(t, err)
	_, s := up(t)
	s.exports += "export HOME=" + t.TempDir() + "\nhelm() { " + program + ` "$@"; }` + "\n"
	s.run("test", func(s shell) {
		s.must(`helm install shop testdata/chart --wait`)
		s.expect(`helm test shop --logs --timeout=1m && echo passed`, `(?s)Succeeded.*Succeeded.*the shop answers.*passed$`)
		s.must(`helm upgrade shop testdata/chart --set exitCode=3`)
		s.expect(`helm test shop --timeout=1m || echo has failed`, "has failed$")
	})
	s.run("metrics", func(s shell) {
		s.expect(`helm install metrics testdata/chart --set metrics=true`, "--without=metrics")
	})
}
