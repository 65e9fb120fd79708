package hpa

import (
	"math"
	"math/big"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ratio is a metric's value over its target. It is exact: in floats, 25 pods at 14% of a 50% target come to more than 7.
type ratio struct {
	exact *big.Rat
}

// ratioOf needs a target above zero. A negative value is no load.
func ratioOf[T ~int64](value, target T) ratio {
	return ratio{new(big.Rat).SetFrac64(int64(max(value, 0)), int64(target))}
}

func (r ratio) over(n int32) ratio { return ratio{new(big.Rat).Quo(r.exact, big.NewRat(int64(n), 1))} }

// direction is 1 above the target, -1 below it, and 0 on it.
func (r ratio) direction() int { return r.exact.Cmp(big.NewRat(1, 1)) }

// times returns the replicas that would bring n pods to the target, rounded up.
func (r ratio) times(n int) int32 {
	product := new(big.Int).Mul(r.exact.Num(), big.NewInt(int64(n)))
	product.Add(product, r.exact.Denom()).Sub(product, big.NewInt(1))
	return saturated(quotient(product, r.exact.Denom()))
}

func (r ratio) String() string { return r.exact.FloatString(3) }

// quotient divides by a number above zero. It rounds toward zero, and does not overflow.
func quotient(dividend, divisor *big.Int) int64 {
	if result := new(big.Int).Quo(dividend, divisor); result.IsInt64() {
		return result.Int64()
	}
	return int64(dividend.Sign()) * math.MaxInt64
}

// tolerates reports whether a ratio is too near to 1 to act on. Both ends of the range count as near.
func (p *planner) tolerates(r ratio) bool {
	up, down := p.scalingRules()
	tolerance := up.Tolerance
	if r.direction() < 0 {
		tolerance = down.Tolerance
	}
	distance := new(big.Rat).Sub(r.exact, big.NewRat(1, 1))
	return distance.Abs(distance).Cmp(asDecimal(tolerance, p.settings.Tolerance)) <= 0
}

// asDecimal returns a tolerance to nine places, which undoes the error in a float such as 0.1.
func asDecimal(set *resource.Quantity, otherwise float64) *big.Rat {
	const places, largest = 1e9, 1e9
	if set != nil {
		otherwise = set.AsApproximateFloat64()
	}
	return big.NewRat(int64(math.Round(min(otherwise, largest)*places)), places)
}

// replicasFor returns the replicas for a ratio that was measured on n pods. n may differ from current, as during a rollout.
// Even so, a metric below its target never asks for more replicas, nor a metric above it for fewer.
func (p *planner) replicasFor(r ratio, n int, current int32) int32 {
	if p.tolerates(r) {
		p.note("  The ratio to the target is %s, which is within the tolerance.", r)
		return current
	}
	replicas := r.times(n)
	p.note("  The ratio to the target is %s, and that times %d is %d, rounded up.", r, n, replicas)
	if (r.direction() > 0 && replicas < current) || (r.direction() < 0 && replicas > current) {
		p.note("  That would move against the metric.")
		return current
	}
	return replicas
}
