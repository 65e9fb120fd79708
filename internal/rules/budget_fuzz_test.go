package rules_test

import (
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

func FuzzBudget(f *testing.F) {
	for _, seed := range []string{"25%", "0%", "100%", "2147483647%", "99999999999999999999%", "-5%", "%", "", "1.5%", "☃"} {
		f.Add(seed, int32(3))
		f.Add(seed, int32(math.MaxInt32))
	}
	admitted := regexp.MustCompile(`^[0-9]+%$`)
	f.Fuzz(func(t *testing.T, text string, replicas int32) {
		value, total := intstr.FromString(text), int64(max(replicas, 0))
		down, up := rules.Budget(&value, total, rules.RoundDown), rules.Budget(&value, total, rules.RoundUp)
		if down < 0 || up < down || up > down+1 || up > math.MaxInt32 {
			t.Fatalf("%q of %d is %d rounded down and %d rounded up", text, total, down, up)
		}
		if !admitted.MatchString(text) {
			return
		}
		exact, _ := new(big.Int).SetString(strings.TrimSuffix(text, "%"), 10)
		fits := exact.BitLen() < 32
		if (fits && down != min(exact.Int64()*total/100, math.MaxInt32)) || (!fits && down < total) {
			t.Errorf("%q of %d is %d", text, total, down)
		}
	})
}
