package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// HostRoot is the folder under which a container sees the host's system folders once more.
const HostRoot = "/.host"

// A Mount shows a file or a folder of the host at a clean, absolute path in a container.
type Mount struct {
	Source, Target string
	ReadOnly       bool
}

// filesystemOf returns the flags that build a container's files, on a root that is in memory.
func filesystemOf(spec Spec) []string {
	mounts := slices.SortedStableFunc(slices.Values(spec.Mounts), func(a, b Mount) int { return len(a.Target) - len(b.Target) })
	var ownPaths []string
	for _, mount := range mounts {
		ownPaths = append(ownPaths, mount.Target)
	}
	if _, err := os.Stat(spec.Dir); err != nil {
		ownPaths = append(ownPaths, spec.Dir)
	}
	flags := slices.Concat(systemFolders(ownPaths), devices(), []string{
		"--proc", "/proc", "--dir", "/home", "--dir", "/run", "--symlink", "../run", "/var/run", "--perms", "1777", "--dir", "/tmp", "--perms", "1777", "--dir", "/var/tmp",
	})
	// Nothing turns read-only before the end, since one mount may lie inside another.
	var readOnly []string
	for _, mount := range mounts {
		if flags = append(flags, "--bind", mount.Source, mount.Target); mount.ReadOnly {
			readOnly = append(readOnly, "--remount-ro", mount.Target)
		}
	}
	if spec.ReadOnlyRoot {
		readOnly = append(readOnly, "--remount-ro", "/")
	}
	return slices.Concat(flags, []string{"--dir", spec.Dir}, readOnly)
}

// devices stands in for bubblewrap's --dev, which adds a user namespace that nsenter cannot pass.
func devices() []string {
	flags := []string{"--tmpfs", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"}
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"} {
		flags = append(flags, "--dev-bind", device, device)
	}
	for fd, name := range []string{"/dev/stdin", "/dev/stdout", "/dev/stderr"} {
		flags = append(flags, "--symlink", fmt.Sprint("/proc/self/fd/", fd), name)
	}
	return flags
}

// systemFolders shows the host's programs, libraries and settings, and leaves room among them for the container's own paths.
func systemFolders(ownPaths []string) (flags []string) {
	for _, folder := range []string{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64"} {
		show := []string{"--ro-bind-try", folder}
		if target, err := os.Readlink(folder); err == nil {
			show = []string{"--symlink", target}
		}
		flags = slices.Concat(flags, show, []string{HostRoot + folder}, around(folder, show, ownPaths))
	}
	return flags
}

// around shows a path of the host in the given way, unless one of ownPaths is in it. Nothing can be made in a read-only folder,
// so such a one becomes a new folder, with links to what the host's has.
func around(name string, show, ownPaths []string) []string {
	if slices.Contains(ownPaths, name) {
		return nil
	}
	if !slices.ContainsFunc(ownPaths, func(own string) bool { return strings.HasPrefix(own, name+"/") }) {
		return append(slices.Clip(show), name)
	}
	flags := []string{"--dir", name}
	entries, _ := os.ReadDir(name) // What the user cannot read, the container could not either.
	for _, entry := range entries {
		inside := name + "/" + entry.Name()
		flags = append(flags, around(inside, []string{"--symlink", HostRoot + inside}, ownPaths)...)
	}
	return flags
}
