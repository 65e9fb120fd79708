package testcluster

import "github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"

// Fate is what becomes of a pod. With the zero Fate, a Job's pod succeeds and any other turns ready.
type Fate struct{ simulated simnode.Fate }

// Ready runs the pod and passes its readiness probes. A Job's pod then never ends.
func Ready() Fate { return Fate{simnode.Ready()} }

// NeverReady runs the pod and fails its readiness probes.
func NeverReady() Fate { return Fate{simnode.NeverReady()} }

// Exit ends every container with the code. The pod succeeds or fails, or crash-loops if its restart policy says to restart them.
func Exit(code int32) Fate { return Fate{simnode.Exit(code)} }

// CrashLoop keeps the pod in CrashLoopBackOff, with a rising restart count. With the restart policy Never, the pod fails instead.
func CrashLoop() Fate { return Fate{simnode.CrashLoop()} }

// ImagePullFailure keeps the pod Pending on its node, in ImagePullBackOff.
func ImagePullFailure() Fate { return Fate{simnode.ImagePullFailure()} }

// Unschedulable keeps the pod Pending, as if no node had room for it. It does nothing to a pod that has a node.
func Unschedulable() Fate { return Fate{simnode.Unschedulable()} }

// Evicted fails the pod as a kubelet short of memory does, with the reason Evicted and the condition DisruptionTarget.
func Evicted() Fate { return Fate{simnode.Evicted()} }
