package slim

import (
	"math"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Milli is an amount in thousandths. It is never negative, and stops at MaxMilli where it would overflow.
type Milli int64

// MaxMilli stands for any larger amount too.
const MaxMilli Milli = math.MaxInt64

// MilliOf rounds a quantity up.
func MilliOf(quantity resource.Quantity) Milli {
	// MilliValue wraps around, and comparing quantities exactly can take very long.
	const nearlyLargest = 9.2e15
	if quantity.AsApproximateFloat64() > nearlyLargest {
		return MaxMilli
	}
	return Milli(max(quantity.MilliValue(), 0))
}

// Plus returns the sum.
func (m Milli) Plus(other Milli) Milli { return m + min(other, MaxMilli-m) }

// Quantity converts back.
func (m Milli) Quantity(format resource.Format) *resource.Quantity {
	return resource.NewMilliQuantity(int64(m), format)
}

func (m Milli) String() string { return m.Quantity(resource.DecimalSI).String() }
