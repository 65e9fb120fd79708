// Package deploy gives the manager the manifest that it was shipped with, so that the policies are written down once.
package deploy

import _ "embed"

//go:embed opt-in-namespaces.yaml
var optInNamespaces string

// OptInNamespaces returns the text of opt-in-namespaces.yaml.
func OptInNamespaces() string { return optInNamespaces }
