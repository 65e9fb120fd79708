// Package script works out what a trivial command would do, without running it. It knows sleep, echo, exit, true and false,
// bare or in a shell's -c script, where they may be joined by ";", "&&" or line breaks.
package script

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// Forever is the Took of a command that never ends.
const Forever = 365 * 24 * time.Hour

// longestScript keeps the parser, which recurses, from a script that is no trivial one anyway.
const longestScript = 4096

var (
	sleepTime = regexp.MustCompile(`^([0-9]*\.?[0-9]+)([smhd]?)$`)
	echoFlags = regexp.MustCompile(`^-[neE]+$`)
	// These are the escapes outside quotes, and inside double ones.
	bareEscape   = regexp.MustCompile(`\\(.)`)
	quotedEscape = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// Result is what a command does.
type Result struct {
	// Known is false if the command comes to something else than those five. Output then has what it prints before that.
	Known    bool
	ExitCode int32
	Took     time.Duration
	Output   []Output
}

// Output is text that is printed so long after the start.
type Output struct {
	After time.Duration
	Text  string
}

// Act returns what a program with these arguments would do.
func Act(words []string) Result {
	s := shell{Result: Result{Known: true}}
	if len(words) > 0 && IsShell(words[0]) {
		s.start(words[1:])
	} else {
		s.call(words)
	}
	return s.Result
}

// IsShell tells whether a program is a Bourne shell, by its name.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "ash", "dash"}, path.Base(program))
}

type shell struct {
	Result
	exitsOnError, hasEnded bool
}

func (s *shell) giveUp() { s.Known, s.hasEnded = false, true }

func (s *shell) start(args []string) {
	flags, rest := s.readFlags(args)
	if !strings.Contains(flags, "c") || len(rest) == 0 || len(rest[0]) > longestScript {
		s.giveUp()
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(rest[0]), "")
	if err != nil || len(file.Stmts) == 0 {
		s.giveUp()
		return
	}
	for _, statement := range file.Stmts {
		// As in a shell, -e overlooks a failure before the last "&&".
		if ranToItsEnd := s.run(statement); ranToItsEnd && s.exitsOnError && s.ExitCode != 0 {
			return
		}
	}
}

// readFlags takes in the flags of the shell, or of "set". It returns their letters, and the arguments behind them.
func (s *shell) readFlags(args []string) (letters string, rest []string) {
	for len(args) > 0 && strings.IndexAny(args[0], "-+") == 0 {
		flag := args[0]
		if args = args[1:]; flag == "--" {
			break
		} else if strings.HasPrefix(flag, "--") {
			continue
		}
		letters += flag[1:]
		namesErrexit := strings.Contains(flag, "e")
		if strings.ContainsAny(flag, "oO") && len(args) > 0 {
			namesErrexit, args = namesErrexit || args[0] == "errexit", args[1:]
		}
		if namesErrexit {
			s.exitsOnError = flag[0] == '-'
		}
	}
	// With one of these, a shell runs less than its script.
	if strings.ContainsAny(letters, "ntD") {
		s.giveUp()
	}
	return letters, args
}

func (s *shell) run(statement *syntax.Stmt) (ranToItsEnd bool) {
	if s.hasEnded {
		return false
	}
	chain, isChain := statement.Cmd.(*syntax.BinaryCmd)
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	switch {
	case statement.Background || statement.Negated:
		s.giveUp()
	case isChain && chain.Op == syntax.AndStmt:
		return s.run(chain.X) && s.ExitCode == 0 && s.run(chain.Y)
	case isCall:
		printed := len(s.Output)
		s.call(wordsOf(call))
		if slices.ContainsFunc(statement.Redirs, divertsOutput) {
			s.Output = s.Output[:printed]
		}
	default:
		s.giveUp()
	}
	return true
}

func divertsOutput(redirect *syntax.Redirect) bool {
	isOfStandardOutput := redirect.N == nil || redirect.N.Value == "1"
	toFile := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, redirect.Op)
	return isOfStandardOutput && toFile && !slices.Contains([]string{"/dev/stdout", "/dev/stderr"}, redirect.Word.Lit())
}

func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		words = append(words, unquoted(word.Parts, bareEscape))
	}
	return words
}

// unquoted drops the quotes of a word. What a shell would expand, such as $NAME, stays as it is written.
func unquoted(parts []syntax.WordPart, escape *regexp.Regexp) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquoted(part.Parts, quotedEscape))
		case *syntax.Lit:
			text.WriteString(escape.ReplaceAllString(part.Value, "$1"))
		default:
			_ = syntax.NewPrinter().Print(&text, part) // It prints any part of a word, and a Builder never fails.
		}
	}
	return text.String()
}

func (s *shell) call(words []string) {
	if len(words) == 0 {
		s.giveUp()
		return
	}
	before := s.ExitCode
	s.ExitCode = 0
	switch program, args := path.Base(words[0]), words[1:]; {
	case program == "true":
	case program == "false":
		s.ExitCode = 1
	case program == "echo":
		s.echo(args)
	case program == "sleep" && len(args) == 1:
		s.sleep(args[0])
	case program == "exit" && len(args) == 0:
		s.ExitCode, s.hasEnded = before, true
	case program == "exit" && len(args) == 1:
		code, err := strconv.ParseUint(args[0], 10, 31)
		s.ExitCode, s.Known, s.hasEnded = int32(code%256), err == nil, true
	case program == "exec":
		s.call(args)
		s.hasEnded = true
	case program == "set":
		if _, rest := s.readFlags(args); len(rest) > 0 {
			s.giveUp()
		}
	default:
		s.giveUp()
	}
}

func (s *shell) echo(args []string) {
	var flags string
	for len(args) > 0 && echoFlags.MatchString(args[0]) {
		flags, args = flags+args[0], args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t").Replace(text)
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	s.Output = append(s.Output, Output{After: s.Took, Text: text})
}

func (s *shell) sleep(argument string) {
	seconds := Forever.Seconds()
	if match := sleepTime.FindStringSubmatch(argument); match != nil {
		count, _ := strconv.ParseFloat(match[1], 64) // Too many digits give infinity.
		seconds = min(seconds, count*map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}[match[2]])
	} else if argument != "infinity" && argument != "inf" {
		s.giveUp()
		return
	}
	s.Took = min(Forever, s.Took+time.Duration(seconds*float64(time.Second)))
	s.hasEnded = s.Took == Forever
}
