package processes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
)

// mountsOf returns the mounts of a container's volumes. Those of files must have been written.
func (p *pod) mountsOf(container corev1.Container, env environment) (mounts []sandbox.Mount, err error) {
	volumes := p.spec.Load().Spec.Volumes
	for _, mount := range container.VolumeMounts {
		// The API server has checked that the volume exists.
		volume := volumes[slices.IndexFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })]
		source, err := p.folderOf(volume)
		if err == nil {
			source, err = inside(source, cmp.Or(mount.SubPath, env.expand(mount.SubPathExpr), "."))
		}
		if err != nil {
			return nil, mountFailure(volume.Name, err)
		}
		mounts = append(mounts, sandbox.Mount{Source: source, Target: path.Join("/", mount.MountPath), ReadOnly: mount.ReadOnly || projectionOf(volume) != nil})
	}
	return mounts, nil
}

// folderOf returns where a volume is on this machine. That of a claim outlives the pod.
func (p *pod) folderOf(volume corev1.Volume) (string, error) {
	pod := p.spec.Load()
	var claim string
	switch {
	case volume.EmptyDir != nil || projectionOf(volume) != nil:
		return p.volumeDir(volume.Name), nil
	case volume.PersistentVolumeClaim != nil:
		claim = volume.PersistentVolumeClaim.ClaimName
	case volume.Ephemeral != nil:
		claim = ephemeral.VolumeClaimName(pod, &volume)
	case volume.HostPath != nil:
		return "", errors.New("hostPath is refused: a pod that runs sees only the system folders of this machine")
	default:
		return "", errors.New("its kind of volume is not simulated")
	}
	found, err := p.runtime.options.Core.PersistentVolumeClaims(pod.Namespace).Get(p.ctx, claim, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	return filepath.Join(p.runtime.options.Dir, "claims", string(found.UID)), nil
}

// inside returns the real path of a subPath of a volume, and makes a folder there if there is nothing.
// Neither ".." nor a link that an earlier container has left may lead out of the volume.
func inside(volume, subPath string) (string, error) {
	if err := os.MkdirAll(volume, 0o755); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(volume)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if _, err = root.Stat(subPath); errors.Is(err, fs.ErrNotExist) {
		err = root.MkdirAll(subPath, 0o755)
	}
	if err != nil {
		return "", fmt.Errorf("the subPath %s: %w", subPath, err)
	}
	// Join would take out a ".." before the link ahead of it is followed, and so mean another path than was checked.
	return filepath.EvalSymlinks(volume + string(filepath.Separator) + subPath)
}
