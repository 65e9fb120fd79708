package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
)

// apiServerFlags returns the flags of our own API server, with those of --apiserver-arg laid over them.
func (b blueprint) apiServerFlags(egressConfig string) map[string][]string {
	flags := map[string][]string{
		// kubeadm, and so kind, enable only this plugin beyond the defaults.
		"enable-admission-plugins":    {"NodeRestriction"},
		"egress-selector-config-file": {egressConfig},
		// The server would look a node's name up itself, before it comes to the gateway.
		"kubelet-preferred-address-types": {"InternalIP,ExternalIP"},
	}
	maps.Copy(flags, b.apiServerArgs)
	if !simcluster.Includes(b.Controllers, "serviceaccount") {
		flags["disable-admission-plugins"] = append(flags["disable-admission-plugins"], "ServiceAccount") // It would refuse every pod of a new namespace.
	}
	return flags
}

// parseAPIServerArgs takes flags with or without their dashes.
func parseAPIServerArgs(args []string) (map[string][]string, error) {
	// With another value for one of these, we could not reach the server, or it would not keep to this machine.
	reserved := []string{
		"bind-address", "secure-port", "cert-dir", "tls-cert-file", "tls-private-key-file", "client-ca-file", "anonymous-auth",
		"etcd-servers", "etcd-servers-overrides", "egress-selector-config-file", "kubelet-preferred-address-types",
	}
	flags := map[string][]string{}
	for _, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		name = strings.ReplaceAll(strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "-")), "_", "-")
		switch {
		case len(strings.Fields(name)) != 1:
			return nil, fmt.Errorf("--apiserver-arg: %q is not one flag, such as --feature-gates=Name=true", arg)
		case slices.Contains(reserved, name):
			return nil, fmt.Errorf("--apiserver-arg: testcluster sets --%s itself", name)
		case name == "authorization-mode" && (!strings.Contains(value, "RBAC") || strings.Contains(value, "Always")):
			return nil, fmt.Errorf("--apiserver-arg: with --authorization-mode=%s, the server would refuse the anonymous check of its health. Use RBAC or Node,RBAC", value)
		case !hasValue:
			value = "true"
		}
		flags[name] = append(flags[name], strings.TrimSpace(value))
	}
	return flags, nil
}
