package main

import (
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/serving"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

func (p *process) readiness() []serving.Check {
	caches, election := serving.Check{Name: "caches"}, serving.Check{Name: "leader-election"}
	if unsynced := p.manager.Unsynced(); len(unsynced) > 0 {
		caches.Failed, caches.Summary = true, "not yet listed: "+strings.Join(unsynced, ", ")
	} else if problem := p.manager.OptionalCacheProblem(); problem != nil {
		caches.Summary, caches.Detail = problem.Summary, problem.Detail
	}
	if p.election != nil && !p.leading.Load() {
		election.Summary = "standing by"
	}
	checks := []serving.Check{caches, election, {Name: "server-version", Summary: p.manager.VersionWarning()}}
	if p.optIn != nil {
		labels := serving.Check{Name: "namespaces"}
		if err := p.optIn.follower.Unlisted(); err != nil {
			labels.Failed, labels.Summary, labels.Detail = true, "not yet listed", err.Error()
		}
		checks = append(checks, labels)
	}
	for _, controller := range p.manager.Controllers() {
		checks = append(checks, p.checkOf(controller))
	}
	return checks
}

func (p *process) checkOf(controller *manager.Controller) serving.Check {
	check := serving.Check{Name: controller.Name}
	var hold stock.Hold
	if p.guard != nil {
		hold = p.guard.Hold(controller.Name)
	}
	if problem := controller.Problem(); problem != nil {
		check.Failed, check.Summary, check.Detail = true, problem.Summary, problem.Detail
	} else if hold != (stock.Hold{}) {
		check.Summary, check.Detail = "holding back: "+hold.Summary(), "holding back: "+hold.Cause
	}
	return check
}
