package harness

import "os/exec"

// Kubeconfig is the path of an administrator's kubeconfig, for a program that a scenario runs.
func (s *Scenario) Kubeconfig() string { return s.cluster.Kubeconfig }

// Subcommand runs a subcommand of our binary in the namespace, and returns what it printed and its exit status.
func (s *Scenario) Subcommand(args ...string) (printed string, code int) {
	s.t.Helper()
	ours, err := suite.ours()
	s.Must(err)
	command := exec.CommandContext(s.t.Context(), ours.Path, append(args, "-n", s.Namespace, "--kubeconfig", s.Kubeconfig())...)
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		s.Must(err)
	}
	return string(output), command.ProcessState.ExitCode()
}
