// Package stock is what we know of kube-controller-manager: the names that it accepts, and how to tell which controllers it runs.
package stock

import (
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// LeaseName is the name of stock's lease in kube-system.
const LeaseName = "kube-controller-manager"

// PodSelector finds stock's pods in kube-system.
const PodSelector = "component=kube-controller-manager"

// OtherControllers lists the names and aliases, as of 1.32 to 1.37, of stock's controllers that we do not have.
func OtherControllers() []string {
	return strings.Fields(`
		bootstrap-signer-controller bootstrapsigner
		certificatesigningrequest-approving-controller csrapproving
		certificatesigningrequest-cleaner-controller csrcleaner
		certificatesigningrequest-signing-controller csrsigning
		cloud-node-lifecycle-controller cloud-node-lifecycle
		clusterrole-aggregation-controller clusterrole-aggregation
		device-taint-eviction-controller
		endpointslice-mirroring-controller endpointslicemirroring
		kube-apiserver-serving-clustertrustbundle-publisher-controller
		legacy-serviceaccount-token-cleaner-controller
		node-ipam-controller nodeipam
		node-lifecycle-controller nodelifecycle
		node-route-controller route
		persistentvolume-attach-detach-controller attachdetach
		persistentvolume-binder-controller persistentvolume-binder
		persistentvolume-expander-controller persistentvolume-expander
		persistentvolume-protection-controller pv-protection
		podcertificaterequest-cleaner-controller
		podgroup-protection-controller
		resourceclaim-controller resource-claim-controller
		resourcepoolstatusrequest-controller
		resourcequota-controller resourcequota
		root-ca-certificate-publisher-controller root-ca-cert-publisher
		selinux-warning-controller
		service-cidr-controller
		service-lb-controller service
		serviceaccount-token-controller serviceaccount-token
		storage-version-migrator-controller
		storageversion-garbage-collector-controller storage-version-gc
		taint-eviction-controller
		token-cleaner-controller tokencleaner
		ttl-controller ttl
		validatingadmissionpolicy-status-controller
		volumeattributesclass-protection-controller`)
}

// OtherSwitches lists stock's boolean flags that mean nothing to us.
func OtherSwitches() []string {
	return strings.Fields(`
		allocate-node-cidrs configure-cloud-routes disable-attach-detach-reconcile-sync disable-force-detach-on-timeout
		enable-dynamic-provisioning enable-garbage-collector enable-hostpath-provisioner enable-leader-migration`)
}

// OtherFlags lists stock's flags with a value that mean nothing to us.
func OtherFlags() []string {
	return strings.Fields(`
		attach-detach-reconcile-sync-period cidr-allocator-type cloud-config cloud-provider cluster-cidr cluster-name
		cluster-signing-cert-file cluster-signing-duration cluster-signing-key-file
		cluster-signing-kube-apiserver-client-cert-file cluster-signing-kube-apiserver-client-key-file
		cluster-signing-kubelet-client-cert-file cluster-signing-kubelet-client-key-file
		cluster-signing-kubelet-serving-cert-file cluster-signing-kubelet-serving-key-file
		cluster-signing-legacy-unknown-cert-file cluster-signing-legacy-unknown-key-file
		concurrent-device-taint-eviction-syncs concurrent-resourceclaim-syncs
		concurrent-resource-quota-syncs concurrent-service-syncs
		concurrent-serviceaccount-token-syncs concurrent-validating-admission-policy-status-syncs
		controller-shutdown-timeout controller-start-interval emulated-version
		external-cloud-volume-plugin feature-gates flex-volume-plugin-dir
		large-cluster-size-threshold leader-migration-config legacy-service-account-token-clean-up-period
		min-compatibility-version min-resync-period mirroring-concurrent-service-endpoint-syncs mirroring-endpointslice-updates-batch-period
		mirroring-max-endpoints-per-subset namespace-sync-period node-cidr-mask-size node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6
		node-eviction-rate node-monitor-grace-period node-monitor-period node-startup-grace-period
		pv-recycler-increment-timeout-nfs pv-recycler-minimum-timeout-hostpath pv-recycler-minimum-timeout-nfs
		pv-recycler-pod-template-filepath-hostpath pv-recycler-pod-template-filepath-nfs pv-recycler-timeout-increment-hostpath
		pvclaimbinder-sync-period resource-quota-sync-period root-ca-file route-reconciliation-period secondary-node-eviction-rate
		service-account-private-key-file service-cluster-ip-range unhealthy-zone-threshold`)
}

// SelectControllers reads our --controllers, and sets aside the entries for controllers that only stock has.
func SelectControllers(list []string) (selected []catalog.Definition, ignored []string, err error) {
	var ours []string
	for _, entry := range list {
		if slices.Contains(OtherControllers(), strings.TrimPrefix(entry, "-")) {
			ignored = append(ignored, entry)
		} else {
			ours = append(ours, entry)
		}
	}
	if len(ours) > 0 {
		selected, err = catalog.Select(ours)
	}
	return selected, ignored, err
}
