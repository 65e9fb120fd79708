package processes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// volumes is what a pod remembers of the volumes whose files come from the API server.
type volumes struct {
	mu      sync.Mutex
	written map[string]files
	// tokens are by volume and path.
	tokens map[string]token
}

type token struct {
	value   string
	renewAt time.Time
}

// projectionOf returns a volume of files in the one form that can express them all, or nil for another kind.
func projectionOf(volume corev1.Volume) *corev1.ProjectedVolumeSource {
	only := func(mode *int32, source corev1.VolumeProjection) *corev1.ProjectedVolumeSource {
		return &corev1.ProjectedVolumeSource{DefaultMode: mode, Sources: []corev1.VolumeProjection{source}}
	}
	if v := volume.ConfigMap; v != nil {
		return only(v.DefaultMode, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: v.LocalObjectReference, Items: v.Items, Optional: v.Optional}})
	} else if v := volume.Secret; v != nil {
		name := corev1.LocalObjectReference{Name: v.SecretName}
		return only(v.DefaultMode, corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: name, Items: v.Items, Optional: v.Optional}})
	} else if v := volume.DownwardAPI; v != nil {
		return only(v.DefaultMode, corev1.VolumeProjection{DownwardAPI: &corev1.DownwardAPIProjection{Items: v.Items}})
	}
	return volume.Projected
}

func (p *pod) volumeDir(name string) string { return filepath.Join(p.dir, "volumes", name) }

// writeVolumes brings each volume of files up to date. One that fails does not stop the others.
func (p *pod) writeVolumes() (err error) {
	p.volumes.mu.Lock()
	defer p.volumes.mu.Unlock()
	if p.volumes.written == nil {
		p.volumes.written, p.volumes.tokens = map[string]files{}, map[string]token{}
	}
	for _, volume := range p.spec.Load().Spec.Volumes {
		projection := projectionOf(volume)
		if projection == nil {
			continue
		}
		wanted, problem := p.filesOf(volume.Name, projection)
		if before, isWritten := p.volumes.written[volume.Name]; problem == nil && (!isWritten || !maps.Equal(before, wanted)) {
			if problem = wanted.replace(p.volumeDir(volume.Name), before); problem == nil {
				p.volumes.written[volume.Name] = wanted
			}
		}
		// A volume that has been written holds no restart back.
		if _, isWritten := p.volumes.written[volume.Name]; !isWritten {
			err = cmp.Or(err, mountFailure(volume.Name, problem))
		}
	}
	return err
}

func mountFailure(volume string, cause error) error {
	return fmt.Errorf("MountVolume.SetUp failed for volume %q : %w", volume, cause)
}

func (p *pod) filesOf(volume string, projection *corev1.ProjectedVolumeSource) (files, error) {
	all := files{}
	var ofGroup fs.FileMode
	if security := p.spec.Load().Spec.SecurityContext; security != nil && security.FSGroup != nil {
		ofGroup = 0o440
	}
	add := func(path, content string, mode *int32) {
		all[filepath.Clean(path)] = file{content: content, mode: fs.FileMode(ptr.Deref(cmp.Or(mode, projection.DefaultMode), 0o644)).Perm() | ofGroup}
	}
	for _, source := range projection.Sources {
		var err error
		switch {
		case source.ConfigMap != nil:
			err = p.addKeys(add, object.ConfigMap, *source.ConfigMap)
		case source.Secret != nil:
			err = p.addKeys(add, object.Secret, corev1.ConfigMapProjection(*source.Secret))
		case source.DownwardAPI != nil:
			err = addFields(add, p.spec.Load(), source.DownwardAPI.Items)
		case source.ServiceAccountToken != nil:
			var token string
			token, err = p.tokenFor(volume, source.ServiceAccountToken)
			add(source.ServiceAccountToken.Path, token, nil)
		default:
			err = errors.New("one of its kinds of source is not simulated")
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

type addFile func(path, content string, mode *int32)

func (p *pod) addKeys(add addFile, kind object.Kind, source corev1.ConfigMapProjection) error {
	data, err := p.read(kind, source.Name, source.Optional)
	if err != nil {
		return err
	}
	if len(source.Items) == 0 {
		for key, value := range data {
			add(key, string(value), nil)
		}
	}
	for _, item := range source.Items {
		if value, found := data[item.Key]; found {
			add(item.Path, string(value), item.Mode)
		} else if !ptr.Deref(source.Optional, false) {
			return missingKey(kind, source.Name, item.Key)
		}
	}
	return nil
}

func addFields(add addFile, pod *corev1.Pod, items []corev1.DownwardAPIVolumeFile) (err error) {
	for _, item := range items {
		var value string
		if item.FieldRef != nil {
			value, err = fieldOf(pod, item.FieldRef.FieldPath)
		} else {
			value, err = resourceOf(pod, "", item.ResourceFieldRef)
		}
		if err != nil {
			return err
		}
		add(item.Path, value, item.Mode)
	}
	return nil
}

// tokenFor returns a token of the pod's ServiceAccount that ends with the pod. It gets a new one after half of its time.
func (p *pod) tokenFor(volume string, wanted *corev1.ServiceAccountTokenProjection) (string, error) {
	key, pod := filepath.Join(volume, wanted.Path), p.spec.Load()
	if held := p.volumes.tokens[key]; time.Now().Before(held.renewAt) {
		return held.value, nil
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: wanted.ExpirationSeconds,
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: string(object.Pod), Name: pod.Name, UID: pod.UID},
	}}
	if wanted.Audience != "" {
		request.Spec.Audiences = []string{wanted.Audience}
	}
	issued, err := p.runtime.options.Core.ServiceAccounts(pod.Namespace).CreateToken(p.ctx, pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	p.volumes.tokens[key] = token{value: issued.Status.Token, renewAt: time.Now().Add(time.Until(issued.Status.ExpirationTimestamp.Time) / 2)}
	return issued.Status.Token, nil
}
