package rollout

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// decide stores nothing, so each call is a pass whose writes are lost.
func TestACrashWhoseWritesAreLost(t *testing.T) {
	const one = "1:manual"
	stories{
		"counts though the next rollout's first write is lost too": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().canary(restarts).decide()
			s.annotate(optin.Steps, one).apply("v3").decide()
			s.wants("Progressing: 1 beside v1").said("EarlierRolloutAborted")
		}},
		"aborts nothing once abort-on-failure is removed": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().remove(optin.AbortOnFailure).canary(restarts, ready).decide()
			s.annotate(optin.Steps, one).apply("v3").wants("Progressing: 1 beside v2")
		}},
		"aborts once abort-on-failure is added": {"all:1h", func(s *story) {
			s.settle().finish().settle().aborting().canary(restarts).decide()
			s.annotate(optin.Steps, one).apply("v3").wants("Progressing: 1 beside v1")
		}},
	}.run(t)
}

func TestACrashInAPause(t *testing.T) {
	stories{
		"counts if the steps are back by the resume": {"1:1m", func(s *story) {
			s.aborting().held().Paused = true
			s.canary(restarts).settle().updated(0).later(minute).updated(1).settle()
			s.remove(optin.Steps).settle().annotate(optin.Steps, "1:1m").settle().Paused = false
			s.wants("Aborted: back to v1")
		}},
		"does not count if the steps were gone when the next template came": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().Paused = true
			s.canary(restarts, unready).settle().remove(optin.Steps).settle()
			s.annotate(optin.Steps, "1:manual").apply("v3").settle().Paused = false
			s.wants("Progressing: 1 beside v2")
		}},
		"does not count again once the rollout has gone on without steps": {"all:1h", func(s *story) {
			s.aborting().settle().finish().settle().Paused = true
			s.canary(restarts, unready).settle().remove(optin.Steps).settle().Paused = false
			s.settle().annotate(optin.Steps, "1:manual").settle().apply("v3").wants("Progressing: 1 beside v2")
		}},
	}.run(t)
}

func TestARestartBeforeStepsApplyIsNoCrash(t *testing.T) {
	const five = "5:manual"
	halfDone := func(s *story) *story { return s.settle().updated(5).has("v1", 5).settle().after(time.Second) }
	stories{
		"but the next one is": {"", func(s *story) {
			halfDone(s.aborting()).canary(restarts, ready).later(minute).annotate(optin.Steps, five).wants("Held: 5 beside v1")
			s.canary(restarts).wants("Aborted: back to v1")
		}},
		"though no manager saw it": {"", func(s *story) {
			halfDone(s.aborting()).later(minute).canary(restarts, ready).annotate(optin.Steps, five).withNewManager().wants("Held: 5 beside v1")
		}},
		"in a rollout that had timed out": {"", func(s *story) {
			halfDone(s.annotate(optin.ProgressDeadline, "10m")).canary(restarts, unready).later(time.Hour).wants("Failed: all")
			s.annotate(optin.Steps, five).canary(ready).wants("Held: 5 beside v1")
		}},
		"under OnDelete": {five, func(s *story) {
			s.Strategy = "OnDelete"
			halfDone(s.aborting()).canary(restarts, ready).later(minute).Strategy = RollingUpdate
			s.wants("Held: 5 beside v1")
		}},
		"under OnDelete in the middle of the steps": {five, func(s *story) {
			halfDone(s.aborting()).Strategy = "OnDelete"
			s.settle().canary(restarts, ready).later(minute).Strategy = RollingUpdate
			s.wants("Held: 5 beside v1")
		}},
		"though the write of their removal was lost": {five, func(s *story) {
			halfDone(s.aborting()).remove(optin.Steps).decide()
			s.canary(restarts, ready).annotate(optin.Steps, five).wants("Held: 5 beside v1")
		}},
		"but one after them is, though their write was lost": {"", func(s *story) {
			halfDone(s.aborting()).annotate(optin.Steps, five).decide()
			s.canary(restarts, ready).wants("Aborted: back to v1")
		}},
		"and so is one of a pod that was unready when they came": {"", func(s *story) {
			halfDone(s.aborting()).canary(unready).settle().annotate(optin.Steps, five).settle()
			s.canary(restarts, ready).wants("Aborted: back to v1")
		}},
		"but an edit of the steps excuses none": {five, func(s *story) {
			halfDone(s.aborting()).canary(restarts, ready).annotate(optin.Steps, "5:1h").wants("Aborted: back to v1")
		}},
	}.run(t)
}
