package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// ownFlags returns the flags of an optional controller, including the one for its workers. workers is nil if it has no such flag.
func ownFlags(controller catalog.Definition) (flags *pflag.FlagSet, workers *int32) {
	flags = pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, flag := range controller.Flags.All() {
		flags.AddFlag(flag)
	}
	if controller.WorkersFlag != "" {
		workers = addWorkersFlag(flags, controller)
	}
	return flags, workers
}

// addOptionalFlags adds the flags of the optional controllers as plain text. A list of flags that was written for stock may hold
// any value for a controller that is off here, so they are parsed only once it is known to be on.
func addOptionalFlags(flags *pflag.FlagSet) {
	for _, controller := range catalog.Optional() {
		own, _ := ownFlags(controller)
		own.VisitAll(func(flag *pflag.Flag) {
			flags.Var(&unparsed{text: flag.DefValue, typeName: flag.Value.Type()}, flag.Name, flag.Usage)
		})
	}
}

// unparsed is the value of a flag that accepts any text.
type unparsed struct {
	text, typeName string
}

func (u *unparsed) String() string { return u.text }
func (u *unparsed) Type() string   { return u.typeName }

func (u *unparsed) Set(text string) error {
	u.text = text
	return nil
}

// configureOptional parses and checks the flags of the optional controllers that are selected.
func (o *options) configureOptional(selected []catalog.Definition, given catalog.FlagValues) error {
	var problems []error
	for _, controller := range selected {
		if controller.Group != catalog.OptionalGroup {
			continue
		}
		problems = append(problems, controller.Flags.Apply(given))
		own, workers := ownFlags(controller)
		if text, found := given[controller.WorkersFlag]; found {
			if err := own.Set(controller.WorkersFlag, text); err != nil {
				return err
			}
		}
		if workers != nil {
			o.workers[controller.Name] = workers
			problems = append(problems, checkWorkers(controller, *workers))
		}
	}
	return errors.Join(problems...)
}

// flagsOfOptionalControllersThatAreOff returns the names of the flags that configureOptional leaves unread.
func flagsOfOptionalControllersThatAreOff(selected []catalog.Definition) (names []string) {
	for _, controller := range catalog.Optional() {
		if !slices.ContainsFunc(selected, func(on catalog.Definition) bool { return on.Name == controller.Name }) {
			own, _ := ownFlags(controller)
			own.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		}
	}
	return names
}

func addWorkersFlag(flags *pflag.FlagSet, controller catalog.Definition) *int32 {
	return flags.Int32(controller.WorkersFlag, int32(controller.DefaultWorkers), "How many objects "+controller.Name+" works on at once.")
}

func checkWorkers(controller catalog.Definition, workers int32) error {
	switch {
	case workers < 1:
		return fmt.Errorf("--%s must be at least 1, not %d", controller.WorkersFlag, workers)
	case controller.MaxWorkers > 0 && int(workers) > controller.MaxWorkers:
		return fmt.Errorf("--%s must be at most %d, not %d", controller.WorkersFlag, controller.MaxWorkers, workers)
	}
	return nil
}
