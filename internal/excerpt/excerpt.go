// Package excerpt shortens text that may repeat a user's input, which can run to megabytes.
package excerpt

import (
	"fmt"
	"strings"
)

// Longest is the most bytes that an excerpt has.
const Longest = 2000

// Of returns text, or its beginning and its end if it is too long. An error has its subject at one end and its cause at the other.
func Of(text string) string {
	if len(text) <= Longest {
		return text
	}
	const kept = Longest/2 - 25 // The rest is room for the count.
	head, tail := text[:kept], text[len(text)-kept:]
	return fmt.Sprintf("%s [%d bytes left out] %s", strings.ToValidUTF8(head, ""), len(text)-2*kept, strings.ToValidUTF8(tail, ""))
}

// OfError returns an error that wraps err, and whose message is an excerpt of its message.
func OfError(err error) error {
	if err == nil || len(err.Error()) <= Longest {
		return err
	}
	return shortened{message: Of(err.Error()), whole: err}
}

type shortened struct {
	message string
	whole   error
}

func (e shortened) Error() string { return e.message }
func (e shortened) Unwrap() error { return e.whole }
