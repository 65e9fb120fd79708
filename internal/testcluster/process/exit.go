package process

import "fmt"

// The commands env and timeout use the same exit codes. A shell reports an end by the signal n as 128+n.
const (
	ExitOwnFailure = 125
	ExitCannotRun  = 126
	ExitNotFound   = 127
	exitBySignal   = 128
)

// An ExitError ends the program with a code. Its cause, if it has one, is printed.
type ExitError struct {
	Code  int
	Cause error
}

func (e ExitError) Error() string { return fmt.Sprint("exit code ", e.Code) }
