package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// The length of a CPU profile is fixed when it starts, so a run is covered by a row of short ones, which pprof merges.
const sliceSeconds = "3"

// A profiler fetches profiles from the port of the manager that is started with its flags.
type profiler struct {
	flags []string

	address, certs, folder string
	stop                   context.CancelFunc
	done                   chan error
}

func startProfiler(ctx context.Context, root, name string) (*profiler, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &profiler{address: listener.Addr().String(), done: make(chan error, 1)}
	port := listener.Addr().(*net.TCPAddr).Port
	if err := errors.Join(listener.Close(), os.MkdirAll(root, 0o755)); err != nil {
		return nil, err
	}
	if p.folder, err = os.MkdirTemp(root, name+"-"); err != nil {
		return nil, err
	}
	p.certs = filepath.Join(p.folder, "certs")
	p.flags = []string{
		"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--cert-dir=" + p.certs,
		"--authorization-always-allow-paths=/debug/pprof/*",
	}
	running, stop := context.WithCancel(ctx)
	p.stop = stop
	go func() {
		// Until the manager serves, a fetch fails. If it never does, the last one tells why.
		for slice := 0; running.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if p.fetch(ctx, "profile", numbered("cpu", slice)) == nil {
				_ = p.fetch(ctx, "allocs", numbered("heap", slice)) // It shows the heap as of the last collection, and causes none.
				slice++
			}
		}
		p.done <- p.fetch(ctx, "heap", "heap")
	}()
	return p, nil
}

func (p *profiler) fetch(ctx context.Context, profile, file string) error {
	client, err := discovery.NewDiscoveryClientForConfig(&rest.Config{
		Host: "https://" + p.address, TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(p.certs, object.OurManager+".crt")},
	})
	if err != nil {
		return err
	}
	request := client.RESTClient().Get().AbsPath("/debug/pprof", profile).MaxRetries(0)
	switch profile {
	case "heap":
		request.Param("gc", "1")
	case "profile":
		request.Param("seconds", sliceSeconds)
	}
	data, err := request.DoRaw(ctx)
	if err != nil {
		return fmt.Errorf("fetching a profile: %w", err)
	}
	return os.WriteFile(filepath.Join(p.folder, file+".prof"), data, 0o644)
}

func (p *profiler) finish() error {
	p.stop()
	err := <-p.done
	log.Printf("see: go tool pprof -top %[1]s/cpu-*.prof; go tool pprof -top %[1]s/heap.prof", p.folder)
	return errors.Join(err, os.RemoveAll(p.certs))
}
