package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// Scenarios mostly wait, so many more run at once than there are cores. The
// limits keep a small machine responsive enough for those that involve timers.
const (
	maxSharedScenarios = 20
	maxPrivateClusters = 3
)

// suite is what the scenarios of one test binary share. Each part is made on first use.
var suite = newSuite()

type suiteState struct {
	programs    func() (controlplane.Programs, error)
	ours        func() (controlplane.Binary, error)
	underTest   func() (controlplane.Binary, error)
	shared      func() (*cluster, error)
	sharedSlots chan struct{}
	// privateSlots holds the idle private clusters; nil stands for one not yet started.
	privateSlots chan *cluster
	scenarios    atomic.Int32

	mu          sync.Mutex
	clusters    []*cluster
	differences []string
}

func newSuite() *suiteState {
	s := &suiteState{sharedSlots: make(chan struct{}, maxSharedScenarios), privateSlots: make(chan *cluster, maxPrivateClusters)}
	for range maxPrivateClusters {
		s.privateSlots <- nil
	}
	s.programs = sync.OnceValues(func() (controlplane.Programs, error) { return controlplane.FindPrograms(context.Background()) })
	s.ours = sync.OnceValues(func() (controlplane.Binary, error) {
		if underStock() {
			return s.binary("")
		}
		return s.underTest()
	})
	s.underTest = sync.OnceValues(func() (controlplane.Binary, error) {
		if underOptIn() {
			return s.binary("")
		}
		return s.binary(os.Getenv("MANAGER"))
	})
	s.shared = sync.OnceValues(s.startShared)
	return s
}

// Main runs the scenarios and stops their clusters. Call it from TestMain.
func Main(m *testing.M) {
	// A scenario that waits for a cluster holds one of go test's slots, so those must not run out.
	if err := flag.Set("test.parallel", "1000"); err != nil {
		panic(err)
	}
	log.SetLogger(klog.Logger{}) // Without one, controller-runtime prints a stack trace.
	code := m.Run()
	slices.Sort(suite.differences)
	for _, difference := range suite.differences {
		fmt.Println(difference)
	}
	if err := suite.stop(); err != nil {
		fmt.Println("FAIL:", err)
		code = 1
	}
	os.Exit(code)
}

func (s *suiteState) binary(choice string) (controlplane.Binary, error) {
	programs, err := s.programs()
	if err != nil {
		return controlplane.Binary{}, err
	}
	return programs.Manager(context.Background(), choice)
}

func (s *suiteState) startCluster(apiServerFlags map[string]string) (*cluster, error) {
	programs, err := s.programs()
	if err != nil {
		return nil, err
	}
	c, err := startCluster(context.Background(), programs, apiServerFlags)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clusters = append(s.clusters, c)
	return c, nil
}

func (s *suiteState) startShared() (*cluster, error) {
	binary, err := s.underTest()
	if err != nil {
		return nil, err
	}
	c, err := s.startCluster(nil)
	if err != nil {
		return nil, err
	}
	if underOptIn() {
		stock, err := s.binary("stock")
		if err != nil {
			return nil, err
		}
		return c, c.startOptIn(binary, stock)
	}
	c.sharedManager, err = c.startManager(binary, sharedControllersFlag(binary), FastAutoscalers)
	return c, err
}

// sharedControllersFlag returns a --controllers flag with what the binary runs anyway, and what the shared scenarios need besides.
func sharedControllersFlag(binary controlplane.Binary) string {
	const prefix, added = "--controllers=", ",endpointslice,endpoint,horizontalpodautoscaling,disruption"
	for _, flag := range binary.Flags {
		if strings.HasPrefix(flag, prefix) {
			return flag + added
		}
	}
	return prefix + "*" + added
}

func (s *suiteState) stop() error {
	var errs []error
	for _, c := range s.clusters {
		if c.sharedManager != nil {
			errs = append(errs, c.sharedManager.Err(), c.checkRequestsOutsideScenarios())
		}
		if c.stockBeside != nil {
			errs = append(errs, c.stockBeside.Err())
		}
		errs = append(errs, c.stop())
	}
	return errors.Join(errs...)
}

func underStock() bool { return os.Getenv("MANAGER") == "stock" }

func (s *suiteState) noteDifference(t *testing.T, how, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.differences = append(s.differences, fmt.Sprintf("%s %s: %s", t.Name(), how, reason))
}

// Differs returns the value to expect of the manager under test, where we
// differ from stock on purpose. A run against stock lists the reason at its end.
func Differs[T any](t *testing.T, reason string, ours, stock T) T {
	if !underStock() {
		return ours
	}
	suite.noteDifference(t, "expects something else of stock", reason)
	return stock
}

// NotForStock tells a scenario, or the rest of one, to return because stock is
// under test and cannot pass it. The run lists the reason at its end.
func NotForStock(t *testing.T, reason string) bool {
	if underStock() {
		suite.noteDifference(t, "leaves out for stock", reason)
	}
	return underStock()
}
