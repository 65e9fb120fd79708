package faterules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const sample = `# The first rule that matches decides.
label app=Migrate, tier in (db, cache) and image *:broken -> oom-killed, after=2s  # Both must match.

image busybox -> exit=1, message="#1"
label app=web -> container=proxy, never-ready
any -> after=1s
`

func load(t *testing.T, content string) (Rules, error) {
	path := filepath.Join(t.TempDir(), "fates.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestFileReadsAlikeHoweverItIsWritten(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	oomKilled, slow := simnode.Exit(137).WithReason("OOMKilled").After(2*time.Second), simnode.Fate{}.After(time.Second)
	for name, content := range map[string]string{
		"plain": sample, "upper": strings.ToUpper(sample), "lower": strings.ToLower(sample),
		"CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "CR": strings.ReplaceAll(sample, "\n", "\r"), "no last line end": strings.TrimSpace(sample),
		"BOM": "\ufeff" + sample, "UTF-16": utf16,
		"wide":  strings.NewReplacer(" ", " \t\u00a0", "=", " = ", "\n", "  \n  ").Replace(sample),
		"tight": strings.NewReplacer(" -> ", "->", ", ", ",").Replace(sample),
	} {
		rules, err := load(t, content)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, c := range []struct {
			app, image string
			want       simnode.Fate
		}{
			{"Migrate", "registry:5000/shop:broken", oomKilled},
			{"Migrate", "shop:1", slow},
			{"other", "shop:broken", slow},
			{"web", "docker.io/library/busybox:1.37", simnode.Exit(1).WithMessage("#1")},
			{"web", "not-busybox", simnode.Fate{}.WithContainer("proxy", simnode.NeverReady())},
		} {
			pod := &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": c.app, "tier": "db"}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Image: c.image}}},
			}
			if got := rules.FateOf(pod); got != c.want {
				t.Errorf("%s: app=%s with %s gets %+v, want %+v", name, c.app, c.image, got, c.want)
			}
		}
	}
}

func TestEveryBadLineIsNamed(t *testing.T) {
	_, err := load(t, "any -> ready\r\napp=web -> ready\r\nlabel a b -> ready\r\nimage a b -> ready\r\nany ready\r\nany -> exit=x\r\nany ->\r\n")
	for _, want := range []string{
		`fates.txt:2: "app=web": want "label SELECTOR"`, `fates.txt:3: "label a b"`, `fates.txt:4: "image a b": want one image`,
		`fates.txt:5: "any ready" has no ->`, `fates.txt:6: "exit=x"`, "fates.txt:7: the fate is empty",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestErrorRepeatsLittleOfAHugeFile(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	for want, content := range map[string]string{
		"has no ->":           huge,
		"unknown word":        "any -> " + huge,
		"fates.txt:1":         "label " + huge + " -> ready",
		"9980 more bad lines": strings.Repeat("no rule\n", 10_000),
	} {
		if _, err := load(t, content); err == nil || len(err.Error()) > 5000 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want a short error that says %q", err, want)
		}
	}
}

func TestRulesMatchNamesAndAnnotations(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web-0", Annotations: map[string]string{"example.com/Role": "Front Desk"}}}
	pod.Spec.Containers = []corev1.Container{{Name: "web"}}
	for condition, matches := range map[string]bool{
		"name web-0": true, "NAME Web-*": true, "name web": false, "namespace shop and name *-0": true, "namespace s": false,
		"annotation example.com/role": true, `annotation example.com/role = "front  desk"`: true, "annotation example.com/role=front*": true,
		"annotation example.com/role=front": false, "annotation example.com/other": false,
	} {
		if rules, err := load(t, condition+" -> evicted"); err != nil || (rules.FateOf(pod) == simnode.Evicted()) != matches {
			t.Errorf("%s: want a match: %t; the error is %v", condition, matches, err)
		}
	}
	for condition, want := range map[string]string{"name a b": "want one name", "annotation a!=b": "want KEY", "annotation a==b": "want KEY"} {
		if _, err := load(t, condition+" -> ready"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", condition, err, want)
		}
	}
}

func TestRunRulesDecideAboutTheirOwnContainers(t *testing.T) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: []corev1.Container{{Name: "i", Image: "init"}}, Containers: []corev1.Container{{Name: "a", Image: "app"}, {Name: "p", Image: "proxy"}},
	}}
	for content, want := range map[string]string{
		"IMAGE App -> RUN = Bin/App":                         "a",
		"any -> run":                                         "iap",
		"any -> container=p, run":                            "p",
		"image app -> run=app\nimage proxy -> run":           "ap",
		"image app -> run\nany -> never-ready":               "a",
		"any -> cpu=1\nimage app -> run":                     "a",
		"any -> crash-loop\nimage app -> run":                "",
		"any -> container=p, ready\nany -> run":              "ia",
		"image app -> run\nany -> ready\nimage proxy -> run": "a",
	} {
		rules, err := load(t, content)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if rules.FateOf(pod).RunsAll([]corev1.Container{container}) {
				got += container.Name
			}
		}
		if got != want {
			t.Errorf("%q runs %q, want %q", content, got, want)
		}
	}
	if _, err := load(t, "any -> run, after=1s"); err == nil || !strings.Contains(err.Error(), "run takes no after") {
		t.Errorf("got the error %v", err)
	}
}
