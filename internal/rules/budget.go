package rules

import (
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// Rounding says what a percentage that is not a whole number of pods comes to.
type Rounding bool

// The two roundings.
const (
	RoundDown Rounding = false
	RoundUp   Rounding = true
)

// Budget resolves a maxSurge or maxUnavailable against total. One that is missing or unreadable is 0.
// The result fits an int32 and is an int64, so that sums of budgets and sizes cannot overflow.
func Budget(value *intstr.IntOrString, total int64, rounding Rounding) int64 {
	if value == nil {
		return 0
	}
	if value.Type == intstr.Int {
		return max(0, int64(value.IntVal))
	}
	// On a range error ParseInt gives the nearest value that fits, which is what we want.
	percent, _ := strconv.ParseInt(strings.TrimSuffix(value.StrVal, "%"), 10, 32)
	hundredths := max(0, percent) * total
	if rounding == RoundUp {
		hundredths += 99
	}
	return min(hundredths/100, math.MaxInt32)
}

// Int32 returns the count nearest to n that fits a field of a status or spec.
func Int32[N int | int64](n N) int32 {
	return int32(min(max(int64(n), 0), math.MaxInt32))
}
