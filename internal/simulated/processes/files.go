package processes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// dataLink leads to a volume's present files. Programs that watch a volume know this layout from the kubelet.
const dataLink = "..data"

// files are the content of a volume, by path.
type files map[string]file

type file struct {
	content string
	mode    fs.FileMode
}

// topNames returns the entries that the files make in the volume's own folder.
func (f files) topNames() sets.Set[string] {
	names := sets.New[string]()
	for path := range f {
		name, _, _ := strings.Cut(path, "/")
		names.Insert(name)
	}
	return names
}

// replace puts the files into dir in the place of those before, all at one moment. No path can lead out of dir.
func (f files) replace(dir string, before files) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	fresh := fmt.Sprint("..", time.Now().UnixNano())
	old, _ := root.Readlink(dataLink) // At first there is none.
	err = root.Mkdir(fresh, 0o755)
	for path, file := range f {
		if !filepath.IsLocal(path) {
			err = fmt.Errorf("the path %s leads out of the volume", path)
			break
		}
		path = filepath.Join(fresh, path)
		err = cmp.Or(err, root.MkdirAll(filepath.Dir(path), 0o755), root.WriteFile(path, []byte(file.content), 0o600), root.Chmod(path, file.mode))
	}
	if err == nil {
		err = cmp.Or(root.Symlink(fresh, dataLink+"_tmp"), root.Rename(dataLink+"_tmp", dataLink))
	}
	if err != nil {
		return errors.Join(err, root.RemoveAll(fresh))
	}
	for name := range f.topNames().Difference(before.topNames()) {
		err = cmp.Or(err, root.Symlink(filepath.Join(dataLink, name), name))
	}
	for name := range before.topNames().Difference(f.topNames()) {
		err = cmp.Or(err, root.Remove(name))
	}
	if old != "" {
		err = cmp.Or(err, root.RemoveAll(old))
	}
	return err
}
