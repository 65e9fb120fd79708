package election

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/component-base/config"
)

const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
	// longestRetry allows for client-go's jitter.
	longestRetry = 5 * time.Second
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// server stores one lease, refuses an update of another version, and tells its watchers.
type server struct {
	mu       sync.Mutex
	lease    *coordinationv1.Lease
	watchers []*json.Encoder
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := httptest.NewRecorder()
	answer.Header().Set("Content-Type", "application/json")
	switch {
	case request.URL.Query().Has("watch"):
		reader, writer := io.Pipe()
		context.AfterFunc(request.Context(), func() { _ = writer.Close() })
		s.watchers = append(s.watchers, json.NewEncoder(writer))
		return &http.Response{StatusCode: http.StatusOK, Header: answer.Header(), Body: reader}, nil
	case request.Method != http.MethodGet:
		body, _ := io.ReadAll(request.Body)
		sent := &coordinationv1.Lease{}
		if _, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, sent); err != nil {
			return nil, err
		}
		answer.WriteHeader(s.store(sent))
	case s.lease == nil:
		answer.WriteHeader(http.StatusNotFound)
	}
	err := json.NewEncoder(answer).Encode(s.lease)
	return answer.Result(), err
}

func (s *server) store(lease *coordinationv1.Lease) (code int) {
	if s.lease != nil && s.lease.ResourceVersion != lease.ResourceVersion {
		return http.StatusConflict
	}
	version, _ := strconv.Atoi(lease.ResourceVersion)
	lease.ResourceVersion, lease.APIVersion, lease.Kind = strconv.Itoa(version+1), "coordination.k8s.io/v1", "Lease"
	s.lease = lease
	for _, watcher := range s.watchers {
		_ = watcher.Encode(map[string]any{"type": "MODIFIED", "object": lease}) // It may have gone.
	}
	return http.StatusOK
}

func (s *server) restore(holder string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lease.ResourceVersion, s.lease.Spec.HolderIdentity = "1", &holder
}

// candidate is one manager. Its work takes windDown to stop.
type candidate struct {
	*Election
	stop                           func()
	result                         chan error
	leading, cutOff, writesMayLand atomic.Bool
}

const windDown = 3 * time.Second

func (s *server) join(t *testing.T) *candidate {
	ctx, stop := context.WithCancel(t.Context())
	c := &candidate{stop: stop, result: make(chan error, 1)}
	network := transportFunc(func(request *http.Request) (*http.Response, error) {
		if c.cutOff.Load() {
			return nil, errors.New("no route")
		}
		return s.RoundTrip(request)
	})
	var err error
	c.Election, err = New(&rest.Config{Host: "http://127.0.0.1", Transport: network}, config.LeaderElectionConfiguration{
		LeaseDuration: metav1.Duration{Duration: leaseDuration}, RenewDeadline: metav1.Duration{Duration: renewDeadline},
		RetryPeriod:  metav1.Duration{Duration: retryPeriod},
		ResourceLock: resourcelock.LeasesResourceLock, ResourceNamespace: metav1.NamespaceSystem, ResourceName: "ours",
	})
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { c.result <- c.Run(ctx, c.lead) })
	synctest.Wait()
	return c
}

func (c *candidate) lead(ctx context.Context, _ time.Time) bool {
	c.leading.Store(true)
	defer c.leading.Store(false)
	<-ctx.Done()
	time.Sleep(windDown)
	return c.writesMayLand.Load()
}

func (c *candidate) passesFence(method string) bool {
	wire := transportFunc(func(*http.Request) (*http.Response, error) { return httptest.NewRecorder().Result(), nil })
	response, err := c.Fence(wire).RoundTrip(httptest.NewRequest(method, "/", nil))
	return err == nil && response.Body.Close() == nil
}

func (c *candidate) expect(t *testing.T, who string, leads bool) {
	t.Helper()
	synctest.Wait()
	if leading, writes := c.leading.Load(), c.passesFence(http.MethodPost); leading != leads || writes != leads {
		t.Errorf("%s: leads=%t and may write=%t, want %t", who, leading, writes, leads)
	}
}

// withTwo runs test once a leader and a standby have lived side by side for several leases.
func withTwo(t *testing.T, test func(t *testing.T, s *server, leader, standby *candidate)) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{}
		leader, standby := s.join(t), s.join(t)
		<-leader.Decided()
		<-standby.Decided()
		time.Sleep(4 * leaseDuration)
		leader.expect(t, "the first", true)
		standby.expect(t, "the second", false)
		test(t, s, leader, standby)
	})
}

func TestStandbyReadsAndStopsWithoutTouchingTheLease(t *testing.T) {
	withTwo(t, func(t *testing.T, _ *server, leader, standby *candidate) {
		if !standby.passesFence(http.MethodGet) {
			t.Error("the fence stops a read")
		}
		standby.stop()
		if err := <-standby.result; err != nil {
			t.Error(err)
		}
		time.Sleep(leaseDuration)
		leader.expect(t, "the leader", true)
	})
}

func TestLeaseIsReleasedOnceTheWorkHasStopped(t *testing.T) {
	withTwo(t, func(t *testing.T, _ *server, leader, standby *candidate) {
		leader.stop()
		time.Sleep(windDown - time.Millisecond)
		standby.expect(t, "the standby, while the leader winds down", false)
		if err := <-leader.result; err != nil {
			t.Error(err)
		}
		leader.expect(t, "the old leader", false)
		standby.expect(t, "the standby, at once", true)
	})
}

func TestUnsureLeaderLeavesTheLeaseToExpire(t *testing.T) {
	withTwo(t, func(t *testing.T, _ *server, leader, standby *candidate) {
		leader.writesMayLand.Store(true)
		leader.stop()
		if err := <-leader.result; err != nil {
			t.Error(err)
		}
		time.Sleep(renewDeadline)
		standby.expect(t, "the standby, within the lease", false)
		time.Sleep(leaseDuration)
		standby.expect(t, "the standby, after it", true)
	})
}

func expectLoss(t *testing.T, leader *candidate) {
	t.Helper()
	if err := <-leader.result; err == nil || !strings.Contains(err.Error(), "lost the lease") {
		t.Errorf("the leader ended with %v", err)
	}
}

func TestLeaderThatIsCutOffIsFencedBeforeAnotherLeads(t *testing.T) {
	withTwo(t, func(t *testing.T, _ *server, leader, standby *candidate) {
		leader.cutOff.Store(true)
		time.Sleep(renewDeadline)
		if leader.passesFence(http.MethodPost) {
			t.Error("the leader may write after its renew deadline")
		}
		standby.expect(t, "the standby, within the lease", false)
		expectLoss(t, leader)
		time.Sleep(leaseDuration)
		standby.expect(t, "the standby, after it", true)
	})
}

func TestLeaderOutlivesARestoreOfItsOwnLease(t *testing.T) {
	withTwo(t, func(t *testing.T, s *server, leader, standby *candidate) {
		s.restore(leader.lock.Identity())
		time.Sleep(2 * leaseDuration)
		leader.expect(t, "the leader", true)
		standby.expect(t, "the standby", false)
	})
}

func TestLeaderIsFencedWhenARestoreGivesTheLeaseToAnother(t *testing.T) {
	withTwo(t, func(t *testing.T, s *server, leader, standby *candidate) {
		s.restore(standby.lock.Identity())
		time.Sleep(longestRetry)
		if leader.passesFence(http.MethodPost) {
			t.Error("the old leader may still write")
		}
		standby.expect(t, "the standby", true)
		expectLoss(t, leader)
	})
}
