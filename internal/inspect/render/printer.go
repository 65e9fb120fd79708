// Package render prints the results of explain and plan, as text for people or as JSON.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

// Terminal colours.
const (
	plain  = ""
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
)

// printer builds text for people. All text goes through put, so that no string from a cluster can send control codes to
// their terminal.
type printer struct {
	text   strings.Builder
	colour bool
}

func (p *printer) put(style, text string) {
	text = escaped(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
	if p.colour && style != plain {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text)
}

// end finishes a line with text.
func (p *printer) end(text string) {
	p.put(plain, text)
	p.text.WriteByte('\n')
}

// OneLine makes text, which may quote a cluster, safe to print as one line.
func OneLine(text string) string {
	var p printer
	p.put(plain, strings.Join(strings.Fields(text), " "))
	return p.text.String()
}

func escaped(text string, escape func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(escape(r))
		}
	}
	return safe.String()
}

// Result is the answer of a command.
type Result interface {
	// Text renders it for people.
	Text(now time.Time, colour bool) string
}

// JSON encodes a result. It also escapes the control characters that JSON would allow in a string.
func JSON(result Result) (string, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(result)
	return escaped(data.String(), func(r rune) (escape string) {
		if r == '\n' {
			return "\n" // The encoder has escaped any newline inside a string.
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escape += fmt.Sprintf(`\u%04x`, unit)
		}
		return escape
	}), err
}
