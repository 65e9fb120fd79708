package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const supplyScript = "hack/control-plane.sh"

// Programs is a directory that holds etcd, kube-apiserver, kubectl and perhaps
// kube-controller-manager.
type Programs string

// FindPrograms gets the programs from hack/control-plane.sh, which installs them on first use.
func FindPrograms(ctx context.Context) (Programs, error) {
	root, err := checkoutRoot()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(root, supplyScript))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", supplyScript, err)
	}
	return Programs(strings.TrimSpace(string(out))), nil
}

// Kubectl is the path of kubectl.
func (p Programs) Kubectl() string { return p.path("kubectl") }

func (p Programs) path(name string) string { return filepath.Join(string(p), name) }

// Binary is a controller manager that can be started.
type Binary struct {
	Path string
	// Flags come before those given to StartManager, which therefore win.
	Flags []string
}

// Stock is kube-controller-manager, limited to the controllers that we replace.
// A --controllers flag given to StartManager replaces that list.
func (p Programs) Stock() (Binary, error) {
	path := p.path("kube-controller-manager")
	if _, err := os.Stat(path); err != nil {
		return Binary{}, fmt.Errorf("stock's binary is missing; it comes with the control plane where micromamba is installed: %w", err)
	}
	return Binary{Path: path, Flags: []string{
		"--controllers=deployment,replicaset,replicationcontroller,daemonset,statefulset,job,cronjob,ttl-after-finished",
	}}, nil
}

// Manager resolves a user's choice: "" is this checkout's binary, brought up to
// date; "stock" is stock's; anything else is a path.
func (p Programs) Manager(ctx context.Context, choice string) (Binary, error) {
	switch choice {
	case "":
		return build(ctx)
	case "stock":
		return p.Stock()
	}
	path, err := exec.LookPath(choice)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Binary{}, fmt.Errorf(`the manager must be "stock" or the path of a program: %w`, err)
	}
	return Binary{Path: path}, nil
}

func build(ctx context.Context) (Binary, error) {
	root, err := checkoutRoot()
	if err != nil {
		return Binary{}, err
	}
	if out, err := exec.CommandContext(ctx, "make", "-C", root, "build").CombinedOutput(); err != nil {
		return Binary{}, fmt.Errorf("make build: %w\n%s", err, out)
	}
	return Binary{Path: filepath.Join(root, "bin", "controller-manager")}, nil
}

func checkoutRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, supplyScript)); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("run this inside the repository: no parent directory has " + supplyScript)
		}
		dir = filepath.Dir(dir)
	}
}
