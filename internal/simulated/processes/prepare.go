package processes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/script"
)

const (
	// programDir is where a container has the program of its rule.
	programDir = sandbox.HostRoot + "/program"
	usualPath  = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	// No image is read for its user. This is the one of the images that kubebuilder makes.
	nonRootUser = 65532
)

// A lack is why a container cannot start yet, with the words that a kubelet has for it.
type lack struct {
	error
	waitingReason, eventReason string
}

// prepare gathers all that the container needs.
func (r *run) prepare() (spec sandbox.Spec, _ *network, _ *lack) {
	pod := r.pod.spec.Load()
	var network *network
	var networkErr error
	var opening sync.WaitGroup
	opening.Go(func() { network, networkErr = r.pod.openNetwork() })
	volumesErr := r.pod.writeVolumes()
	if opening.Wait(); networkErr != nil {
		return spec, nil, &lack{error: networkErr, eventReason: "FailedCreatePodSandBox"}
	} else if volumesErr != nil {
		return spec, nil, &lack{error: volumesErr, eventReason: "FailedMount"}
	}
	spec = sandbox.Spec{Hostname: hostnameOf(pod), Dir: path.Join("/", r.Container.WorkingDir)}
	security := ptr.Deref(r.Container.SecurityContext, corev1.SecurityContext{})
	var userErr error
	spec.UID, spec.GID, userErr = userOf(security, ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{}))
	spec.ReadOnlyRoot = ptr.Deref(security.ReadOnlyRootFilesystem, false)

	env := environment{"PATH": usualPath, "HOME": "/home", "HOSTNAME": spec.Hostname}
	maps.Copy(env, network.env)
	if err := cmp.Or(userErr, env.add(pod, r.Container, r.pod.read)); err != nil {
		return spec, nil, &lack{error: err, waitingReason: "CreateContainerConfigError"}
	}
	if r.Path != "" {
		env["PATH"] = programDir + ":" + env["PATH"]
	}
	r.env, spec.Env, spec.Argv = env, env.list(), argvOf(r.Container, r.Path, env)
	own, err := r.ownMounts(spec)
	if err != nil {
		return spec, nil, &lack{error: err, waitingReason: "CreateContainerError"}
	}
	mounted, err := r.pod.mountsOf(r.Container, env)
	if err != nil {
		return spec, nil, &lack{error: err, eventReason: "FailedMount"}
	}
	// A volume replaces a file of ours at the same path.
	spec.Mounts = append(slices.DeleteFunc(own, func(file sandbox.Mount) bool {
		return slices.ContainsFunc(mounted, func(volume sandbox.Mount) bool { return volume.Target == file.Target })
	}), mounted...)
	spec.Mounts = append(spec.Mounts, programMounts(r.Container, r.Path, spec.Mounts)...)
	return spec, network, nil
}

func hostnameOf(pod *corev1.Pod) string {
	name := cmp.Or(pod.Spec.Hostname, pod.Name)
	return name[:min(len(name), validation.DNS1123LabelMaxLength)]
}

func userOf(container corev1.SecurityContext, pod corev1.PodSecurityContext) (uid, gid int64, err error) {
	isNonRoot := ptr.Deref(cmp.Or(container.RunAsNonRoot, pod.RunAsNonRoot), false)
	if isNonRoot {
		uid, gid = nonRootUser, nonRootUser
	}
	if uid = ptr.Deref(cmp.Or(container.RunAsUser, pod.RunAsUser), uid); uid == 0 && isNonRoot {
		err = errors.New("runAsUser is 0, which runAsNonRoot forbids")
	}
	return uid, ptr.Deref(cmp.Or(container.RunAsGroup, pod.RunAsGroup), gid), err
}

// argvOf puts a rule's program in the place of the image's entry point, or of the command's first word, which names a file of the image.
// A shell keeps its place: its script finds the program on the PATH, and in the root.
func argvOf(container corev1.Container, program string, env environment) []string {
	argv := env.expandAll(slices.Concat(container.Command, container.Args))
	switch inside := path.Join(programDir, filepath.Base(program)); {
	case program == "" || (len(argv) > 0 && script.IsShell(argv[0])):
		return argv
	case len(container.Command) > 0:
		return append([]string{inside}, argv[1:]...)
	default:
		return append([]string{inside}, argv...)
	}
}

// ownMounts returns the files that a container has without asking: those that a kubelet or an image would bring.
func (r *run) ownMounts(spec sandbox.Spec) ([]sandbox.Mount, error) {
	mounts := []sandbox.Mount{{Source: r.terminationFile(), Target: path.Join("/", r.Container.TerminationMessagePath)}}
	err := errors.Join(os.MkdirAll(r.dir, 0o700), os.WriteFile(r.terminationFile(), nil, 0o600))
	for name, content := range map[string]string{
		"hosts": "127.0.0.1 localhost " + spec.Hostname + "\n", "hostname": spec.Hostname + "\n", "resolv.conf": "",
		"passwd": fmt.Sprintf("root:x:0:0::/home:/bin/sh\nuser:x:%d:%d::/home:/bin/sh\n", spec.UID, spec.GID), "group": fmt.Sprintf("root:x:0:\nuser:x:%d:\n", spec.GID),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
		mounts = append(mounts, sandbox.Mount{Source: filepath.Join(r.dir, name), Target: "/etc/" + name})
	}
	return mounts, err
}

// programMounts shows a rule's program on the PATH, and where the image would have it, as probes and scripts may call it there.
func programMounts(container corev1.Container, program string, others []sandbox.Mount) []sandbox.Mount {
	if program == "" {
		return nil
	}
	mounts := []sandbox.Mount{{Source: program, Target: path.Join(programDir, filepath.Base(program)), ReadOnly: true}}
	inImage := "/" + filepath.Base(program)
	if command := container.Command; len(command) > 0 && path.IsAbs(command[0]) && !script.IsShell(command[0]) {
		inImage = path.Clean(command[0])
	}
	// A program such as "web" may share its name with a mount, and /usr/bin/env must stay what it is.
	overlaps := func(other sandbox.Mount) bool {
		return strings.HasPrefix(inImage+"/", other.Target+"/") || strings.HasPrefix(other.Target, inImage+"/")
	}
	if _, err := os.Lstat(inImage); (err != nil || inImage == program) && !slices.ContainsFunc(others, overlaps) {
		mounts = append(mounts, sandbox.Mount{Source: program, Target: inImage, ReadOnly: true})
	}
	return mounts
}
