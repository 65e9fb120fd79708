package rollout

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

func TestWaits(t *testing.T) {
	const two = "1:10m,50%:manual"
	stories{
		"a timed step is not passed early": {two, func(s *story) {
			s.held().said("for 10m0s, until 2030-06-15T12:10:01Z. To go on sooner: kubectl workloads promote statefulset/web -n test")
			s.after(10*minute - time.Second - 1).wants("Held: 1 beside v1").after(1).wants("Progressing: 5 beside v1")
			s.updated(5).later(1000 * time.Hour).wants("Held: 5 beside v1")
		}},
		"a wait begins when the pods are available": {two, func(s *story) {
			s.settle().updated(1, unready).later(5 * minute).canary(ready).later(9 * minute).wants("Held: 1 beside v1")
		}},
		"a wait starts again after a pod was unready": {two, func(s *story) {
			s.held().after(9 * minute).canary(unready).wants("Progressing: 1 beside v1")
			s.canary(ready).later(9 * minute).wants("Held: 1 beside v1").after(minute).wants("Progressing: 5 beside v1")
		}},
		"a wait starts again even if no manager saw the pod unready": {two, func(s *story) {
			s.held().after(10 * minute).canary(ready).after(minute).withNewManager().wants("Held: 1 beside v1")
		}},
		"a node's clock may be ahead": {two, func(s *story) {
			s.settle().after(time.Hour).updated(1).after(-time.Hour).later(10 * minute).wants("Progressing: 5 beside v1")
		}},
		"a scale-up neither restarts nor ends a wait": {"10%:10m,50%:manual", func(s *story) {
			s.held().after(9 * minute).Wanted = 20
			s.wants("Held: 2 beside v1").updated(2, unready).later(2 * minute).wants("Held: 2 beside v1")
			s.change(s.current().pods[1:], ready).wants("Progressing: 10 beside v1")
		}},
		"a wait stands still after a scale-down that takes the updated pod": {two, func(s *story) {
			s.held().after(9 * minute).Wanted = 4
			s.updated(0).later(5 * minute).updated(1).wants("Held: 1 beside v1").after(minute).wants("Progressing: 2 beside v1")
		}},
		"a wait stands still after a scale-down that leaves no room": {two, func(s *story) {
			s.held().Wanted = 1
			s.updated(0).has("v1", 1).later(time.Hour).wants("Blocked: 0 beside v1").said("no room")
		}},
		"nothing advances at zero": {two, func(s *story) {
			s.held().Wanted = 0
			s.updated(0).has("v1", 0).later(time.Hour).wants("Held: 0 beside v1").Wanted = 10
			s.wants("Progressing: 1 beside v1")
		}},
		"a DaemonSet that fits no node can be promoted": {two, func(s *story) {
			s.Wanted = 0
			s.wants("Held: 0 beside v1").give(PromoteFull).wants("Progressing: all")
		}},
		"a pause freezes the wait and a command": {two, func(s *story) {
			s.held().after(4 * minute).Paused = true
			s.later(time.Hour).wants("Held: 1 beside v1").Paused = false
			s.later(5 * minute).wants("Held: 1 beside v1").Paused = true
			s.give(Promote).wants("Held: 1 beside v1").Paused = false
			s.wants("Progressing: 5 beside v1")
		}},
		"a pause freezes a step that is filling": {"5:manual", func(s *story) {
			s.settle().updated(2).Paused = true
			s.wants("Held: 2 beside v1").Paused = false
			s.wants("Progressing: 5 beside v1")
		}},
		"100% leaves the last old pod": {"100%:manual", func(s *story) { s.wants("Progressing: 9 beside v1") }},
		"all takes the last old pod, and can still go back": {"all:10m", func(s *story) {
			s.aborting().wants("Progressing: all").finish().wants("Held: all").canary(restarts).wants("Aborted: back to v1")
		}},
		"all completes after its wait": {"all:10m", func(s *story) { s.settle().finish().later(10 * minute).wants("Complete: all") }},
		"the loss of all old pods passes no step": {two, func(s *story) {
			s.held().has("v1", 0).Wanted = 1
			s.wants("Held: 1 beside v1").apply("v3").wants("Held: 0 beside v1")
		}},
		"a partition stops the wait and the deadline": {"50%:1m", func(s *story) {
			s.Partitioned = 8
			s.settle().updated(2).later(time.Hour).wants("Held: 5 beside v1")
		}},
	}.run(t)
}

func TestEdits(t *testing.T) {
	stories{
		"added steps take no pod back": {"", func(s *story) {
			s.updated(3).wants("Progressing: all").annotate(optin.Steps, "1:manual,40%:manual").wants("Held: 3 beside v1")
		}},
		"steps added to a recorded rollout take no pod back": {"", func(s *story) {
			s.aborting().settle().updated(3).annotate(optin.Steps, "1:manual,40%:manual").wants("Progressing: 4 beside v1")
		}},
		"smaller steps hold at the pods that there are": {"3:manual", func(s *story) {
			s.settle().updated(3).annotate(optin.Steps, "1:manual,2:manual").wants("Held: 3 beside v1")
		}},
		"a step is not passed for being made smaller": {"5:manual,8:manual", func(s *story) {
			s.settle().updated(5).annotate(optin.Steps, "2:manual,8:manual").wants("Held: 5 beside v1")
		}},
		"an edit of a later step keeps the wait": {"1:10m,2:manual", func(s *story) {
			s.held().after(9*minute).annotate(optin.Steps, "1:10m,3:manual").later(minute).wants("Progressing: 3 beside v1")
		}},
		"an obeyed command does not pass an edited step": {"1:manual,3:manual", func(s *story) {
			s.held().give(Promote).settle().updated(3).annotate(optin.Steps, "3:manual,6:manual").wants("Held: 3 beside v1")
			s.give(Promote).wants("Progressing: 6 beside v1")
		}},
		"no edit takes back a full promotion": {"1:manual", func(s *story) {
			s.held().give(PromoteFull).settle().annotate(optin.Steps, "2:manual,3:manual").wants("Progressing: all")
		}},
		"a typo holds before the first pod": {"1:10", func(s *story) {
			s.wants("Held: 0 beside v1").said("InvalidAnnotation").after(time.Hour).wants("Held: 0 beside v1")
			s.annotate(optin.Steps, "1:10m").wants("Progressing: 1 beside v1")
		}},
		"a typo holds a rollout where it is":         {"1:manual", func(s *story) { s.held().annotate(optin.Steps, "1").wants("Held: 1 beside v1") }},
		"removing the steps lets the rollout finish": {"1:manual", func(s *story) { s.held().remove(optin.Steps).wants("Progressing: all") }},
		"removing the steps ends a failure, and editing them does not": {"1:manual", func(s *story) {
			s.held().canary(restarts).wants("Failed: 1 beside v1").annotate(optin.Steps, "2:1s").wants("Failed: 1 beside v1")
			s.remove(optin.Steps).wants("Progressing: all")
		}},
		"a hold stays a hold, so that a full cluster does not fail it": {"10%:manual", func(s *story) {
			s.held().Wanted, s.Interchangeable = 20, true
			s.updated(2, unscheduled).settle().annotate(optin.Steps, "2:manual").later(time.Hour).wants("Blocked: 2 beside v1")
		}},
		"a scale-up makes a hold wait for its pods": {"50%:manual", func(s *story) {
			s.settle().updated(5).wants("Held: 5 beside v1").Wanted = 20
			s.wants("Progressing: 10 beside v1").updated(10).wants("Held: 10 beside v1")
		}},
		"an old pod that is about to go is not kept": {"all:1h", func(s *story) {
			s.Interchangeable = true
			s.settle().updated(10).has("v1", 1).settle().revision("v1").scaledToZero = true
			s.annotate(optin.Steps, "100%:manual").wants("Held: 10 beside v1")
		}},
		"OnDelete passes no step": {"1:manual", func(s *story) {
			s.held().Strategy = "OnDelete"
			s.wants("Held: 1 beside v1")
		}},
	}.run(t)
}

func TestSkippedSteps(t *testing.T) {
	const mixed = "1:1h,2:manual,3:1h"
	stories{
		"a first install": {"typo", func(s *story) { newInstall(s.t, "typo").wants("Progressing: all") }},
		"a release over one that never served": {mixed, func(s *story) {
			newInstall(s.t, mixed).updated(10, unready).settle().apply("v2").wants("Progressing: all")
		}},
		"a restart":                 {mixed, func(s *story) { s.deleteRevision("v2").apply("v1@noon").wants("Progressing: all") }},
		"not a restart of a canary": {mixed, func(s *story) { s.held().apply("v2@noon").wants("Progressing: 1 beside v1") }},
		"without room only manual holds": {mixed, func(s *story) {
			s.has("v1", 1).Wanted = 1
			s.wants("Held: 0 beside v1").give(Promote).wants("Progressing: all")
		}},
		"under Recreate only manual holds": {mixed, func(s *story) {
			s.Strategy = Recreate
			s.wants("Held: 0 beside v1").give(Promote).wants("Progressing: all")
		}},
		"once there has been room, its loss passes nothing": {mixed, func(s *story) {
			s.held().updated(0).Strategy = Recreate
			s.later(2 * time.Hour).wants("Blocked: 0 beside v1")
		}},
		"a release at zero takes its steps": {mixed, func(s *story) {
			s.has("v1", 0).Wanted = 0
			s.later(time.Hour).Wanted = 10
			s.has("v1", 9, unready).wants("Progressing: 1 beside v1")
		}},
		"over a base that is down only manual holds": {mixed, func(s *story) {
			s.base(unready).wants("Progressing: 1 beside v1").said("StepsSkipped").updated(1).wants("Progressing: 2 beside v1")
		}},
		"not over a base that was only starting": {mixed, func(s *story) { s.base(unready).settle().base(ready).updated(1).wants("Held: 1 beside v1") }},
		"not while another revision serves": {mixed, func(s *story) {
			s.give(PromoteFull).settle().finish().apply("v1").settle().updated(1, unready).apply("v3").settle().updated(1).wants("Held: 1 beside v1")
		}},
		"not if the release has raised minReadySeconds": {mixed, func(s *story) {
			s.MinReadySeconds = 60
			s.base(ready).settle().after(-minute).updated(1).after(minute).wants("Held: 1 beside v1")
		}},
		"a restart does not end the wait of all": {"all:1h", func(s *story) { s.settle().finish().apply("v2@noon").settle().finish().wants("Held: all") }},
		"a restart does not forgive a failure during all": {"1:1h,all:1h", func(s *story) {
			s.held().give(Promote).settle().finish().canary(restarts).settle().apply("v2@noon").wants("Progressing: 1 beside v2")
		}},
		"a release at zero takes its steps even if one pod comes first": {mixed, func(s *story) {
			s.has("v1", 0).Wanted = 0
			s.settle().Wanted = 1
			s.settle().Wanted = 10
			s.wants("Progressing: 1 beside v1")
		}},
		"if a base that was down recovers, the remaining steps apply": {mixed, func(s *story) {
			s.base(unready).settle().updated(1).settle().updated(2).base(ready).give(Promote).wants("Progressing: 3 beside v1")
		}},
		"a base that goes down later skips nothing": {mixed, func(s *story) { s.held().base(unready).wants("Held: 1 beside v1") }},
		"OnDelete ignores the steps, for as long as it lasts": {mixed, func(s *story) {
			s.Strategy = "OnDelete"
			s.wants("Progressing: all").said("StepsIgnored").Strategy = RollingUpdate
			s.wants("Progressing: 1 beside v1")
		}},
	}.run(t)
}
