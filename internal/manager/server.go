package manager

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-base/metrics"
	baseversion "k8s.io/component-base/version"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// serverVersion follows the API server's minor version, which an upgrade changes while we run.
type serverVersion struct {
	client *apiclient.Client
	newer  *metrics.Gauge
	// ours is the minor version of our API types.
	ours int
	// minor is 0 until known is closed.
	minor atomic.Int64
	known chan struct{}
	// outdated holds a token when the version should be read again.
	outdated chan struct{}
}

func newServerVersion(client *apiclient.Client, register func(...metrics.Registerable)) *serverVersion {
	v := &serverVersion{client: client, known: make(chan struct{}), outdated: make(chan struct{}, 1)}
	v.ours = int(utilversion.MustParse(baseversion.DefaultKubeBinaryVersion).Minor())
	v.newer = metrics.NewGauge(&metrics.GaugeOpts{
		Subsystem: object.MetricsPrefix, Name: "server_newer",
		Help: "1 while the API server's minor version is newer than the Kubernetes libraries of this build.",
	})
	register(v.newer)
	return v
}

// Minor is the N of the version 1.N.
func (v *serverVersion) Minor() int { return int(v.minor.Load()) }

// readAgain asks follow to read the version again. Each new watch calls it, as the watch may have reached another server than the last.
func (v *serverVersion) readAgain() {
	select {
	case v.outdated <- struct{}{}:
	default:
	}
}

// follow reads the version now, and after each call of readAgain, until ctx ends.
func (v *serverVersion) follow(ctx context.Context) {
	for ctx.Err() == nil {
		minor, err := v.client.ServerMinor(ctx)
		var retry <-chan time.Time
		if err == nil {
			v.set(klog.FromContext(ctx), minor)
		} else if ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot read the API server's version; will retry")
			retry = time.After(connectRetry)
		}
		select {
		case <-v.outdated:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (v *serverVersion) set(logger klog.Logger, minor int) {
	before := v.minor.Swap(int64(minor))
	select {
	case <-v.known:
	default:
		close(v.known)
	}
	if warning := v.warning(); warning == "" {
		v.newer.Set(0)
	} else if before != int64(minor) {
		v.newer.Set(1)
		logger.Info("Warning: " + warning)
	}
}

func (v *serverVersion) isNewer() bool { return v.Minor() > v.ours }

// warning is "" unless the server is newer than our API types.
func (v *serverVersion) warning() string {
	if !v.isNewer() {
		return ""
	}
	return fmt.Sprintf("the API server is 1.%d, and this build knows only the fields of 1.%d: a template with a newer one gets no pod, so upgrade it", v.Minor(), v.ours)
}
