package simnode

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/script"
)

func TestARunPrintsOnlyWhatItLivesToPrint(t *testing.T) {
	began := time.Unix(1000, 0)
	output := []script.Output{{Text: "a"}, {Text: "b\nc\n"}, {After: 1500 * time.Millisecond, Text: "d\n"}, {After: time.Minute, Text: "e\n"}}
	endedAfter := func(d time.Duration, code int32) corev1.ContainerState {
		return terminated(&corev1.ContainerStateTerminated{ExitCode: code, StartedAt: metav1.NewTime(began), FinishedAt: metav1.NewTime(began.Add(d))}).ContainerState
	}
	for want, run := range map[string]corev1.ContainerState{
		"ab|c|":     endedAfter(time.Second, ExitBySIGKILL),
		"ab|c|d|":   endedAfter(time.Second, 1),
		"ab|c|d|e|": {Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(began)}},
	} {
		got := ""
		for _, line := range printedIn(run, output, began.Add(time.Hour)) {
			got += strings.TrimSuffix(line.Text, "\n") + "|"
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
