package words

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Suggestion is a command that would help.
type Suggestion struct {
	Command string `json:"command"`
	Why     string `json:"why"`
}

// Shell builds the command lines that we suggest.
type Shell struct {
	// Namespace is left out of commands if it is empty.
	Namespace string
	// KubectlFlags end each command, so that it reaches the same cluster. They are quoted already.
	KubectlFlags []string
	// Program begins each command that is ours. It defaults to the kubectl plugin.
	Program string
}

// In returns the Shell for another namespace, or with "" for none.
func (s Shell) In(namespace string) Shell {
	s.Namespace = namespace
	return s
}

// Kubectl suggests a kubectl command. The caller must quote any argument that needs it.
func (s Shell) Kubectl(why string, args ...string) Suggestion { return s.suggest("kubectl", why, args) }

// Ours suggests one of our subcommands.
func (s Shell) Ours(why string, args ...string) Suggestion {
	return s.suggest(cmp.Or(s.Program, "kubectl workloads"), why, args)
}

func (s Shell) suggest(program, why string, args []string) Suggestion {
	var namespace []string
	if s.Namespace != "" {
		namespace = []string{"-n", s.Namespace}
	}
	return Suggestion{Command: strings.Join(slices.Concat([]string{program}, args, namespace, s.KubectlFlags), " "), Why: why}
}

// KubectlName is how a command names obj.
func KubectlName(obj object.Object) string { return strings.ToLower(NameOf(obj)) }

// Quote quotes text where needed, so that a shell takes it as one word.
func Quote(text string) string {
	special := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_./:=@,", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
