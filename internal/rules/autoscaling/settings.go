// Package autoscaling holds the settings of the autoscaler.
package autoscaling

import "time"

// Settings are the values of the --horizontal-pod-autoscaler- flags.
type Settings struct {
	SyncPeriod, DownscaleStabilization             time.Duration
	CPUInitializationPeriod, InitialReadinessDelay time.Duration
	Tolerance                                      float64
}

// DefaultSettings are stock's.
func DefaultSettings() Settings {
	return Settings{
		SyncPeriod: 15 * time.Second, DownscaleStabilization: 5 * time.Minute,
		CPUInitializationPeriod: 5 * time.Minute, InitialReadinessDelay: 30 * time.Second, Tolerance: 0.1,
	}
}
