// Package panics keeps a bug that one object sets off from ending the process.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Error is a panic that was caught.
type Error struct {
	Value, Stack string
}

func (e *Error) Error() string { return "panic: " + e.Value }

// Catch calls do, and returns its panic or nil.
func Catch(do func()) (caught *Error) {
	defer func() {
		if value := recover(); value != nil {
			caught = &Error{Value: fmt.Sprint(value), Stack: string(debug.Stack())}
		}
	}()
	do()
	return nil
}
