package script

import (
	"fmt"
	"strings"
	"testing"
)

func TestAct(t *testing.T) {
	for command, want := range map[string]string{
		"true":                    "0 after 0s",
		"/bin/false":              "1 after 0s",
		"exit|3":                  "3 after 0s",
		"sleep|0.5m":              "0 after 30s",
		"sleep|infinity":          "0 after ever",
		"sleep|99999999999999":    "0 after ever",
		"echo|a  b|$C":            `0 after 0s, 0s "a  b $C\n"`,
		"sh|-c|exit 257":          "1 after 0s",
		"/bin/bash|-c| sleep 1\n": "0 after 1s",

		"sh|-c|sleep 1; exit 1":                        "1 after 1s",
		"sh|-c|echo 'a; b' && sleep 2\necho -n \"$X\"": `0 after 2s, 0s "a; b\n", 2s "$X"`,
		"sh|-c|false && echo no; echo yes":             `0 after 0s, 0s "yes\n"`,
		"sh|-c|false; exit":                            "1 after 0s",
		"sh|-c|exit 2; ./never-reached":                "2 after 0s",
		"sh|-c|exec sleep 1; exit 1":                   "0 after 1s",
		"sh|-c|sleep inf; echo late":                   "0 after ever",
		"sh|-c|echo a >/file; echo b >&2 # c":          `0 after 0s, 0s "b\n"`,

		"sh|-c|false; true":                              "0 after 0s",
		"sh|-ec|false; true":                             "1 after 0s",
		"sh|-c|-e|false; true":                           "1 after 0s",
		"sh|-x|-ce|--|false; true|name":                  "1 after 0s",
		"bash|--login|-euo|pipefail|-c|exit 4":           "4 after 0s",
		"bash|-o|errexit|-c|false; true":                 "1 after 0s",
		"sh|-c|set -eu\nfalse; true":                     "1 after 0s",
		"bash|-c|set -Eeuo pipefail; false; true":        "1 after 0s",
		"bash|+x|-fc|exit 3":                             "3 after 0s",
		"sh|-ec|set +e; false; exit 4":                   "4 after 0s",
		`bash|-c|echo -ne "a\tb\n"; echo "\$5" a\ \"b\"`: `0 after 0s, 0s "a\tb\n", 0s "$5 a \"b\"\n"`,
		"sh|-ec|false && true; exit 5":                   "5 after 0s",
		"sh|-ec|true && false; exit 5":                   "1 after 0s",

		"sh|-c|echo starting; ./server":       `unknown, 0s "starting\n"`,
		"":                                    "unknown",
		"sh":                                  "unknown",
		"sh|-c|":                              "unknown",
		"sh|false":                            "unknown",
		"sh|-nc|false":                        "unknown",
		"sleep|soon":                          "unknown",
		"sleep|-1":                            "unknown",
		"sh|-c|sleep\n1":                      "unknown",
		"sh|-c|x;/bin/false":                  "unknown",
		"sh|-c|exit $CODE":                    "unknown",
		"sh|-c|sleep 1 &":                     "unknown",
		"sh|-c|echo 'open":                    "unknown",
		"sh|-c|while true; do sleep 1; done":  "unknown",
		"sh|-c|" + strings.Repeat("(", 1<<20): "unknown",
		"python|-c|exit 1":                    "unknown",
	} {
		result := Act(strings.Split(command, "|"))
		got := strings.Replace(fmt.Sprint(result.ExitCode, " after ", result.Took), Forever.String(), "ever", 1)
		if !result.Known {
			got = "unknown"
		}
		for _, output := range result.Output {
			got += fmt.Sprintf(", %s %q", output.After, output.Text)
		}
		if got != want {
			t.Errorf("%.80q: got %s, want %s", command, got, want)
		}
	}
}
