package hpa

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// A seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
