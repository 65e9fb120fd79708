package transcript

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the output in the transcripts")

const (
	controllersFolder = "../../pkg/controller"
	// divider is between a step's input and its output.
	divider = "----"
)

func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob(controllersFolder + "/*/testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts in %s: %v", controllersFolder, err)
	}
	for _, file := range files {
		kind := filepath.Base(filepath.Dir(filepath.Dir(file)))
		t.Run(kind+"/"+strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			recorded, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			played, err := play(file, string(recorded))
			if err != nil {
				t.Fatal(err)
			}
			if *update {
				if err := os.WriteFile(file, []byte(played), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(recorded), played); diff != "" {
				t.Errorf("%s differs (-recorded +played). If that is intended, run `make transcripts`.\n%s", file, diff)
			}
		})
	}
}

func TestBadStepsAreNamedByFileAndLine(t *testing.T) {
	const opening = "controllers replicaset\n----\n\n# A comment.\n"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"
	for name, c := range map[string]struct{ step, want string }{
		"unknown command":    {"dance\n----", `unknown command "dance"`},
		"no divider":         {"wait 1s", `no line "----"`},
		"no command":         {"----", "no command"},
		"swallowed command":  {"wait 1s\nwait 2s\n----", "takes no input"},
		"missing input":      {"create\n----", "needs input"},
		"missing argument":   {"delete Pod\n----", "usage: delete KIND NAME"},
		"bad duration":       {"wait -1s\n----", "not a positive duration"},
		"unknown controller": {"controllers nonesuch\n----", `unknown controller "nonesuch"`},
		"no planner":         {"controllers namespace\n----", "has no planner"},
		"unknown kind":       {"delete Pot a\n----", `unknown kind "Pot"`},
		"no match":           {"pods ready a\n----", `no Pod matches "a"`},
		"unknown verb":       {"admission refuses get Pod\nno\n----", `unknown verb "get"`},
		"unknown field":      {"create\n{apiVersion: v1, kind: Pod, spek: {}}\n----", `unknown field "spek"`},
		"taken name":         {"create\n" + pod + "\n---\n" + pod + "\n----", "Pod a exists"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := play("story.txt", opening+c.step)
			if err == nil || !strings.HasPrefix(err.Error(), "story.txt:5: ") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error at story.txt:5 with %q", err, c.want)
			}
		})
	}
}

// play runs the commands of a transcript, and returns it with their output in place of the recorded one.
func play(file, transcript string) (string, error) {
	s := newStory()
	var played []string
	for lines, at := strings.Split(strings.TrimRight(transcript, "\n"), "\n"), 0; at < len(lines); {
		if lines[at] == "" || strings.HasPrefix(lines[at], "#") {
			played = append(played, lines[at])
			at++
			continue
		}
		step := lines[at:]
		if end := slices.Index(step, ""); end >= 0 {
			step = step[:end]
		}
		end := slices.Index(step, divider)
		if end < 0 {
			return "", fmt.Errorf("%s:%d: the step has no line %q", file, at+1, divider)
		}
		output, err := s.step(step[:end])
		if err != nil {
			return "", fmt.Errorf("%s:%d: %w", file, at+1, err)
		}
		played = slices.Concat(played, step[:end+1], output)
		at += len(step)
	}
	return strings.Join(played, "\n") + "\n", nil
}
