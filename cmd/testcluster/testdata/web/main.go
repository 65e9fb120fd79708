// Command web is a server for pods that run. It answers with $VERSION and $STATUS, and is healthy unless /tmp/sick exists.
package main

import (
	"cmp"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

func main() {
	status, err := strconv.Atoi(cmp.Or(os.Getenv("STATUS"), "200"))
	if err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintln(w, os.Getenv("VERSION"), os.Getenv("HOSTNAME"))
	})
	http.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		if _, err := os.Stat("/tmp/sick"); err == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:9090")
	if err != nil {
		log.Fatal(err)
	}
	checks := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(checks, health.NewServer())
	go func() { log.Fatal(checks.Serve(listener)) }()
	fmt.Println("serving with", os.Args[1:])
	log.Fatal(http.ListenAndServe("127.0.0.1:80", nil))
}
