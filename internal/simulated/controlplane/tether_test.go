package controlplane

import (
	"errors"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

// collectGarbage returns once what was unreachable has been finalized. Each round waits for a finalizer of its own, and
// those run one after another, so the second round begins after all of the first.
func collectGarbage() {
	for range 3 {
		done := make(chan struct{})
		runtime.SetFinalizer(new([64]byte), func(*[64]byte) { close(done) })
		runtime.GC()
		<-done
	}
}

// testcluster never stops its control plane, and so keeps no reference to it.
func TestTetherOutlivesTheLastReferenceToIt(t *testing.T) {
	dir := t.TempDir()
	if _, err := newTether(dir); err != nil {
		t.Fatal(err)
	}
	collectGarbage()

	reader, err := syscall.Open(filepath.Join(dir, "tether"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(reader)
	if n, err := syscall.Read(reader, make([]byte, 1)); !errors.Is(err, syscall.EAGAIN) {
		t.Errorf("a watchdog would read %d bytes and the error %v, and kill its server", n, err)
	}
}
