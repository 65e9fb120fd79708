package stock

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// owning returns an entry with these fields, and with labels that have the names of fields.
func owning(manager string, at int64, fields ...object.ListingField) metav1.ManagedFieldsEntry {
	text := `{"f:metadata":{"f:labels":{"f:endpoints":{},"f:ports":{},"f:subsets":{}}}`
	for _, field := range fields {
		text += `,"` + string(field) + `":{}`
	}
	return metav1.ManagedFieldsEntry{Manager: manager, Time: new(metav1.Unix(at, 0)), FieldsV1: metav1.NewFieldsV1(text + "}")}
}

func listingMeta(entries []metav1.ManagedFieldsEntry) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "shop", Name: "web", CreationTimestamp: metav1.Unix(createdAt, 0), ManagedFields: entries}
}

func cachedSlice(ip string, port int32, entries ...metav1.ManagedFieldsEntry) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: listingMeta(entries), Endpoints: []discoveryv1.Endpoint{{Addresses: []string{ip}}}, Ports: []discoveryv1.EndpointPort{{Port: &port}},
	}
	slice.Labels = map[string]string{discoveryv1.LabelManagedBy: "endpointslice-controller.k8s.io"}
	object.TrimManagedFields(slice)
	return slice
}

func mirrored(slice *discoveryv1.EndpointSlice) *discoveryv1.EndpointSlice {
	slice.Labels[discoveryv1.LabelManagedBy] = "endpointslicemirroring-controller.k8s.io"
	slice.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(cachedEndpoints(""))}
	return slice
}

// cachedEndpoints has no subsets if ip is "".
func cachedEndpoints(ip string, entries ...metav1.ManagedFieldsEntry) *endpoints {
	stored := &endpoints{ObjectMeta: listingMeta(entries)}
	if ip != "" {
		stored.Subsets = []corev1.EndpointSubset{{Addresses: []corev1.EndpointAddress{{IP: ip}}}} //nolint:staticcheck // Deprecated, but still served.
	}
	object.TrimManagedFields(stored)
	return stored
}

func TestWhichChangesToListingsAreStocksWrites(t *testing.T) {
	const (
		stock, ours, now       = object.StockManager, object.OurManager, createdAt
		listed, ports, subsets = object.SliceEndpoints, object.SlicePorts, object.EndpointsSubsets
		a, b                   = "10.0.0.1", "10.0.0.2"
	)
	stocks, our := cachedSlice(a, 80, owning(stock, now, listed, ports)), cachedSlice(a, 80, owning(ours, now, listed, ports))
	stocksEndpoints, ourEndpoints := cachedEndpoints(a, owning(stock, now, subsets)), cachedEndpoints(a, owning(ours, now, subsets))
	for name, tc := range map[string]struct {
		old, next object.Object
		want      object.Kind
	}{
		"a new slice":                         {next: stocks, want: object.EndpointSlice},
		"our new slice":                       {next: our},
		"a new mirrored slice":                {next: mirrored(cachedSlice(a, 80, owning(stock, now, listed, ports)))},
		"a create that carries managedFields": {next: cachedSlice(a, 80, owning(stock, now), owning("velero", now, listed, ports))},
		"a restored slice, first seen whole":  {next: cachedSlice(a, 80, owning(stock, 1, listed, ports))},
		"other endpoints":                     {old: stocks, next: cachedSlice(b, 80, owning(stock, now+1, listed, ports)), want: object.EndpointSlice},
		"other endpoints right after ours":    {old: our, next: cachedSlice(b, 80, owning(ours, now, ports), owning(stock, now, listed)), want: object.EndpointSlice},
		"other ports":                         {old: our, next: cachedSlice(a, 81, owning(ours, now, listed), owning(stock, now, ports)), want: object.EndpointSlice},
		"a change to a mirrored slice":        {old: mirrored(cachedSlice(a, 80)), next: mirrored(cachedSlice(b, 80, owning(stock, now, listed)))},
		"our change to stock's slice":         {old: stocks, next: cachedSlice(b, 80, owning(stock, now, ports), owning(ours, now+1, listed))},
		"the garbage collector":               {old: stocks, next: cachedSlice(a, 80, owning(stock, now+1, listed, ports))},
		"the collector and we, seen as one":   {old: stocks, next: cachedSlice(b, 80, owning(stock, now+2, ports), owning(ours, now+1, listed))},
		"managedFields patched back":          {old: our, next: stocks},
		"old managedFields and a change":      {old: our, next: cachedSlice(b, 80, owning(stock, now-1, listed, ports))},

		"a new Endpoints":                      {next: stocksEndpoints, want: object.Endpoints},
		"a new Endpoints without pods":         {next: cachedEndpoints("", owning(stock, now)), want: object.Endpoints},
		"our new Endpoints":                    {next: ourEndpoints},
		"an empty one without entries":         {next: cachedEndpoints("")},
		"a restored Endpoints":                 {next: cachedEndpoints(a, owning(stock, 1, subsets))},
		"other subsets":                        {old: ourEndpoints, next: cachedEndpoints(b, owning(ours, now), owning(stock, now, subsets)), want: object.Endpoints},
		"our change to stock's Endpoints":      {old: stocksEndpoints, next: cachedEndpoints(b, owning(stock, now), owning(ours, now+1, subsets))},
		"we remove stock's last subset":        {old: stocksEndpoints, next: cachedEndpoints("", owning(stock, now))},
		"the collector on an Endpoints":        {old: stocksEndpoints, next: cachedEndpoints(a, owning(stock, now+1, subsets))},
		"an Endpoints' managedFields put back": {old: ourEndpoints, next: stocksEndpoints},
	} {
		if got := stocksWriteIn(tc.old, tc.next); got.kind != tc.want {
			t.Errorf("%s: a write by the controller of %q (%s), want %q", name, got.kind, got, tc.want)
		}
	}
}

func TestAWriteHoldsBackOnlyTheControllerOfItsKind(t *testing.T) {
	controllers := []catalog.Definition{{Name: "slices", Owns: object.EndpointSlice}, {Name: "endpoints", Owns: object.Endpoints}}
	byStock := owning(object.StockManager, createdAt)
	for want, created := range map[string]object.Object{"slices": cachedSlice("10.0.0.1", 80, byStock), "endpoints": cachedEndpoints("", byStock)} {
		g := NewGuard(klog.Logger{}, controllers, nil, func(...metrics.Registerable) {})
		g.SawChange(nil, created)
		for _, controller := range controllers {
			if hold := g.Hold(controller.Name); (hold != Hold{}) != (controller.Name == want) {
				t.Errorf("after a write of %s, the hold of %s is %+v", want, controller.Name, hold)
			}
		}
	}
}
