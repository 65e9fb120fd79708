package slim

import (
	"math"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Milli is an amount in thousandths. Only a metric can be negative. It stops at MaxMilli, or its negative, where it would overflow.
type Milli int64

// MaxMilli stands for any larger amount too.
const MaxMilli Milli = math.MaxInt64

// MilliOf rounds a quantity up, and takes a negative one for 0.
func MilliOf(quantity resource.Quantity) Milli { return max(SignedMilliOf(quantity), 0) }

// SignedMilliOf rounds a quantity away from 0.
func SignedMilliOf(quantity resource.Quantity) Milli {
	// MilliValue wraps around, and comparing quantities exactly can take very long.
	const nearlyLargest = 9.2e15
	if math.Abs(quantity.AsApproximateFloat64()) > nearlyLargest {
		return Milli(quantity.Sign()) * MaxMilli
	}
	return Milli(quantity.MilliValue())
}

// Plus returns the sum.
func (m Milli) Plus(other Milli) Milli {
	return m + min(max(other, -MaxMilli-min(m, 0)), MaxMilli-max(m, 0))
}

// Quantity converts back.
func (m Milli) Quantity(format resource.Format) *resource.Quantity {
	return resource.NewMilliQuantity(int64(m), format)
}

func (m Milli) String() string { return m.Quantity(resource.DecimalSI).String() }
