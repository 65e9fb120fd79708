package extensions

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

func crd(plural string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ` + plural + `.example.com
spec:
  group: example.com
  names: {plural: ` + plural + `}
  versions: [{name: v1}]
`
}

func webhook(name string) string {
	return `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: generated}
webhooks:
- name: ` + name + `
  clientConfig: {service: {path: /check}}
  sideEffects: None
`
}

const conversion = "  conversion: {strategy: Webhook, webhook: {clientConfig: {service: {path: /convert}}}}\n"

type files = map[string]string

func folder(t *testing.T, content files) []string {
	t.Helper()
	if content == nil {
		return nil
	}
	dir := t.TempDir()
	for name, text := range content {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return []string{dir}
}

// describe returns the names of the CRDs and of the webhooks, and the warnings; or the error.
func describe(t *testing.T, crds, webhooks files) string {
	t.Helper()
	e, err := Read(folder(t, crds), folder(t, webhooks))
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, crd := range e.crds {
		words = append(words, crd.object.Spec.Names.Plural)
	}
	for _, configuration := range e.validating {
		for _, webhook := range configuration.object.Webhooks {
			words = append(words, webhook.Name)
		}
	}
	for _, warning := range e.Warnings {
		words = append(words, warning.Error())
	}
	return strings.Join(words, " ")
}

func asJSON(t *testing.T, text string) string {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(converted)
}

func TestOrdinaryFilesAreRead(t *testing.T) {
	const stub = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {}\nspec: {group: '', names: {kind: ''}, versions: null}\n"
	const crdPatch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.example.com}\nspec:\n" + conversion
	const webhookPatch = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\nmetadata: {name: generated, annotations: {a: b}}\n"
	for name, c := range map[string]struct {
		crds, webhooks files
		want           string
	}{
		"controller-gen's stub":         {crds: files{"_.yaml": stub, "a.yaml": crd("as")}, want: "^as$"},
		"two JSON objects":              {crds: files{"a.json": asJSON(t, crd("as")) + "\n" + asJSON(t, crd("bs"))}, want: "^as bs$"},
		"an editor's files":             {crds: files{"A.YAML": crd("as"), "._A.YAML": "\x00\x05", ".#a.yaml": "me@host", "a.yaml~": "["}, want: "^as$"},
		"the same CRD twice":            {crds: files{"a.yaml": crd("as"), "all.yaml": crd("as") + "---\n" + crd("bs")}, want: "^as bs$"},
		"two CRDs of one name":          {crds: files{"a.yaml": crd("as"), "b.yaml": crd("as") + conversion}, want: `both \S+a.yaml and \S+b.yaml .* they differ`},
		"a patch beside a CRD":          {crds: files{"z.yaml": crd("as"), "patch.yaml": crdPatch}, want: `patch.yaml lacks spec.group`},
		"a JSON patch":                  {crds: files{"a.yaml": crd("as"), "patch.yaml": "- {op: add, path: /spec}"}, want: `patch.yaml is not .* apiVersion and kind`},
		"a kind in lower case":          {crds: files{"a.yaml": crd("as"), "b.yaml": strings.ToLower(crd("bs"))}, want: `b.yaml.* lacks apiVersion`},
		"only its value in lower case":  {crds: files{"a.yaml": crd("as"), "b.yaml": strings.Replace(crd("bs"), "CustomR", "customr", 1)}, want: `b.yaml.* kind "customresourceDefinition"`},
		"a mistyped field":              {crds: files{"a.yaml": crd("as") + "  Scope: Cluster\n"}, want: `^as \S+a.yaml.* unknown field "spec.Scope"`},
		"a conversion and a Service":    {crds: files{"a.yaml": crd("as") + conversion}, webhooks: files{"s.yaml": "{apiVersion: v1, kind: Service}"}, want: "^as$"},
		"a conversion and a blank file": {crds: files{"a.yaml": crd("as") + conversion}, webhooks: files{"manifests.yaml": "---\n"}, want: "^as$"},
		"only a Service":                {crds: files{"a.yaml": crd("as")}, webhooks: files{"s.yaml": "{apiVersion: v1, kind: Service}"}, want: "holds no webhook configuration"},
		"two configurations of a name":  {webhooks: files{"a.yaml": webhook("a"), "b.yaml": webhook("b")}, want: "^a b$"},
		"two webhooks of a name":        {webhooks: files{"a.yaml": webhook("a"), "b.yaml": webhook("a") + "  timeoutSeconds: 1\n"}, want: `both \S+a.yaml and \S+b.yaml .* the webhook a`},
		"a patch beside a webhook":      {webhooks: files{"a.yaml": webhook("a"), "patch.yaml": webhookPatch}, want: `patch.yaml lacks webhooks.clientConfig`},
		"a number in quotes":            {webhooks: files{"a.yaml": webhook("a") + "  timeoutSeconds: '5'\n"}, want: `a.yaml: .*webhooks.timeoutSeconds`},
		"a number in quotes, deep down": {
			crds: files{"a.yaml": strings.Replace(crd("as"), "{name: v1}", "{name: v1, schema: {openAPIV3Schema: {items: {properties: {size: {minimum: '1'}}}}}}", 1)},
			want: `a.yaml: .*minimum`,
		},
	} {
		if got := describe(t, c.crds, c.webhooks); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFileReadsAlikeHoweverItIsSaved(t *testing.T) {
	text := "# Generated.\n---\n" + crd("as") + "--- # Another\n" + crd("bs") + "---\n" + webhook("a")
	encode := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, saved := range map[string]string{
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\ufeff" + text,
		"UTF-16LE": encode(unicode.LittleEndian), "UTF-16BE": encode(unicode.BigEndian),
		"no last line end": strings.TrimSpace(text), "trailing spaces": strings.ReplaceAll(text, "\n", "  \n"),
	} {
		if got := describe(t, files{"a.yaml": saved}, files{"a.yml": saved}); got != "as bs a" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
