// Command idle is the sandbox and every workload of the end-to-end test. It waits for a signal or, with -exit, succeeds at once.
package main

import (
	"flag"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	exit := flag.Bool("exit", false, "Succeed at once.")
	flag.Parse()
	if *exit {
		return
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
	<-stop
}
