package commands

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
)

// format is the value of --output.
type format string

const (
	asText format = ""
	asJSON format = "json"
)

func (f *format) addFlagTo(command *cobra.Command) {
	command.Flags().StringVarP((*string)(f), "output", "o", "", "json, or empty for text.")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{string(asJSON)}, cobra.ShellCompDirectiveNoFileComp)))
}

func (f format) check() error {
	if f != asText && f != asJSON {
		return fmt.Errorf("--output must be json, not %q", string(f))
	}
	return nil
}

func (f format) print(out io.Writer, result render.Result, now time.Time) (err error) {
	var rendered string
	if f == asJSON {
		rendered, err = render.JSON(result)
	} else {
		rendered = result.Text(now, takesColour(out))
	}
	if err == nil {
		_, err = io.WriteString(out, rendered)
	}
	return err
}

func takesColour(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
