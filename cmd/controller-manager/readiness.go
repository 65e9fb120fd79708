package main

import (
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/serving"
)

func (p *process) readiness() []serving.Check {
	caches, election := serving.Check{Name: "caches"}, serving.Check{Name: "leader-election"}
	if unsynced := p.manager.Unsynced(); len(unsynced) > 0 {
		caches.Problem = "not yet listed: " + strings.Join(unsynced, ", ")
	} else if err := p.manager.OptionalCacheProblem(); err != nil {
		caches.Note = err.Error()
	}
	if p.election != nil && !p.leading.Load() {
		election.Note = "standing by"
	}
	checks := []serving.Check{caches, election, {Name: "server-version", Note: p.manager.VersionWarning()}}
	for _, controller := range p.manager.Controllers() {
		check := serving.Check{Name: controller.Name}
		if err := controller.Problem(); err != nil {
			check.Problem = err.Error()
		}
		if p.guard != nil {
			if cause := p.guard.Hold(controller.Name).Cause; cause != "" {
				check.Note = "holding back: " + cause
			}
		}
		checks = append(checks, check)
	}
	return checks
}
