package main

import (
	"encoding/xml"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

func TestRerunOfOursKeepsStocksFigures(t *testing.T) {
	var stored results
	stored.merge(result{Name: "handover", Kubernetes: "1.34.3", Scale: 1, Stock: []sample{{elapsed: 20}}, Ours: []sample{{elapsed: 5}}})
	stored.merge(result{Name: "chain", Kubernetes: "1.34.3", Scale: 1, Stock: []sample{{elapsed: 90}, {elapsed: 20}, {elapsed: 30}}, Ours: []sample{{elapsed: 9}}})
	path := filepath.Join(t.TempDir(), "results.json")
	if err := stored.save(path); err != nil {
		t.Fatal(err)
	}
	stored, err := loadResults(path)
	if err != nil {
		t.Fatal(err)
	}
	stored.merge(result{Name: "chain", Kubernetes: "1.34.3", Scale: 1, Ours: []sample{{elapsed: 1}, {elapsed: 2}}})

	want := "| chain | 2 | time | 30.00 s | 1.50 s | 0.050 |\n| handover | 1 | time | 20.00 s | 5.00 s | 0.250 |\n"
	if got := table(stored); !strings.HasSuffix(got, want) {
		t.Errorf("got %s\nwant it to end with\n%s", got, want)
	}
	var svg struct {
		Bars []struct{} `xml:"g"`
	}
	if err := xml.Unmarshal([]byte(chart(stored)), &svg); err != nil || len(svg.Bars) != 2 {
		t.Errorf("the chart has %d bars, want 2; error: %v", len(svg.Bars), err)
	}

	stored.merge(result{Name: "chain", Kubernetes: "1.34.3", Scale: 0.1, Ours: []sample{{elapsed: 1}}})
	if len(stored[0].Stock) > 0 {
		t.Error("a run is compared with stock's at another scale")
	}
}

func TestWritesAreCountedApartFromEvents(t *testing.T) {
	began := time.Now()
	request := func(verb, resource string, code int) controlplane.Request {
		return controlplane.Request{Time: began, Namespace: workSpace, Verb: verb, Resource: resource, Code: code}
	}
	earlier := request("create", "pods", http.StatusCreated)
	earlier.Time = began.Add(-time.Second)
	got := countWrites([]controlplane.Request{
		earlier, request("list", "pods", http.StatusOK), request("create", "pods", http.StatusCreated),
		request("update", "replicasets", http.StatusConflict), request("create", "events", http.StatusCreated),
	}, began)
	if diff := cmp.Diff(sample{writes: 2, conflicts: 1, events: 1, podsMade: 1}, got); diff != "" {
		t.Error(diff)
	}
}
