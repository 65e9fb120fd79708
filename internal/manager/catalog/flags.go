package catalog

import (
	"cmp"
	"errors"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting"
)

// FlagValues has the text of flags, by their names.
type FlagValues map[string]string

// Flags are the flags that change what a controller does. The zero value has none.
type Flags struct {
	// set is only for names, defaults and help. apply parses values into a fresh set each time.
	set   *pflag.FlagSet
	apply func(FlagValues) error
}

// newFlags returns the flags that bind declares, and the settings that they have put in force.
func newFlags[T any](defaults T, bind func(*pflag.FlagSet, *T), check func(T) error) (Flags, *setting.Value[T]) {
	declare := func() (*pflag.FlagSet, *T) {
		set, settings := pflag.NewFlagSet("", pflag.ContinueOnError), defaults
		bind(set, &settings)
		return set, &settings
	}
	described, _ := declare()
	inForce := setting.Of(defaults)
	return Flags{set: described, apply: func(values FlagValues) error {
		set, settings := declare()
		var problems []error
		set.VisitAll(func(flag *pflag.Flag) {
			if text, found := values[flag.Name]; found {
				problems = append(problems, set.Set(flag.Name, text))
			}
		})
		if err := cmp.Or(errors.Join(problems...), check(*settings)); err != nil {
			return err
		}
		inForce.Set(*settings)
		return nil
	}}, inForce
}

func anyValueWillDo[T any](T) error { return nil }

// All describes the flags, by name.
func (f Flags) All() (flags []*pflag.Flag) {
	if f.set != nil {
		f.set.VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	}
	return flags
}

// Apply puts these values in force, and the default of each flag that has none. After an error, nothing has changed.
// It ignores the flags of other controllers.
func (f Flags) Apply(values FlagValues) error {
	if f.apply == nil {
		return nil
	}
	return f.apply(values)
}

// GivenIn returns the flags that a command line has set.
func GivenIn(commandLine *pflag.FlagSet) FlagValues {
	given := FlagValues{}
	commandLine.Visit(func(flag *pflag.Flag) { given[flag.Name] = flag.Value.String() })
	return given
}
