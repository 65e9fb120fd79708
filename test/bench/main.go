// Command bench measures kube-controller-manager and our binary in turn, on one real control plane and with the same flags.
// It needs Linux, whose /proc tells what a process has used. Run it with make bench.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

type options struct {
	names    string
	runs     int
	scale    float64
	manager  string
	oursOnly bool
	profiles string
	out      string
}

func main() {
	var o options
	flag.StringVar(&o.names, "bench", "", "The benchmarks to run, with commas between: "+knownNames()+". The default is those before sweep.")
	flag.IntVar(&o.runs, "runs", 3, "Runs of each binary. With 0, only print and draw the stored results.")
	flag.Float64Var(&o.scale, "scale", 1, "Multiplies the amount of work.")
	flag.StringVar(&o.manager, "manager", "", "The path of our binary. The default is to build it.")
	flag.BoolVar(&o.oursOnly, "ours-only", false, "Run only our binary, and compare it with stock's stored figures.")
	flag.StringVar(&o.profiles, "profile", "", "Run only our binary, store no figures, and write its CPU and heap profiles to this folder.")
	flag.StringVar(&o.out, "out", "", "The folder of performance.json and performance.svg. The default is docs, or at another scale .cache.")
	flag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.runs < 0 || o.scale <= 0 || flag.NArg() > 0 {
		return errors.New("-runs must not be negative, -scale must be positive, and there are no other arguments than flags")
	}
	benchmarks, err := choose(o.names)
	if err != nil {
		return err
	}
	stored, err := loadResults(o.path("performance.json"))
	if err != nil {
		return err
	}
	if o.runs > 0 {
		err = measureAll(ctx, o, benchmarks, &stored)
	}
	if o.profiles != "" || len(stored) == 0 {
		return err
	}
	fmt.Print(table(stored))
	return errors.Join(err, os.WriteFile(o.path("performance.svg"), []byte(chart(stored)), 0o644))
}

func (o options) path(name string) string {
	switch {
	case o.out != "":
		return filepath.Join(o.out, name)
	case o.scale != 1:
		return filepath.Join(".cache", name)
	default:
		return filepath.Join("docs", name)
	}
}
