// Package integration holds the black-box scenarios. Package harness explains how to write one.
package integration

import (
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
