// Package showback prices what tenants use, in exact decimals, and shapes the reports on it.
package showback

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

// Step is the finest division of time. It is 0.05 hours, so any number of steps is an exact decimal of hours.
const Step = 3 * time.Minute

var (
	hoursPerStep = decimal.New(5, -2)
	// gibPerByte is 2^-30, which has an exact decimal.
	gibPerByte = decimal.RequireFromString("0.000000000931322574615478515625")
)

// Hours is the length of a period of whole steps.
func Hours(from, to time.Time) decimal.Decimal {
	return hoursPerStep.Mul(decimal.NewFromInt(int64(to.Sub(from) / Step)))
}

// Amounts has a figure for each thing that is charged for: a cost, a price, or a use in cores, GiB and GPUs.
type Amounts struct {
	CPU     decimal.Decimal `json:"cpu"`
	Memory  decimal.Decimal `json:"memory"`
	GPU     decimal.Decimal `json:"gpu"`
	Storage decimal.Decimal `json:"storage"`
	Network decimal.Decimal `json:"network"`
}

// Fields points to each figure, in order.
func (a *Amounts) Fields() [5]*decimal.Decimal {
	return [...]*decimal.Decimal{&a.CPU, &a.Memory, &a.GPU, &a.Storage, &a.Network}
}

func (a Amounts) zip(b Amounts, op func(x, y decimal.Decimal) decimal.Decimal) Amounts {
	for i, x := range a.Fields() {
		*x = op(*x, *b.Fields()[i])
	}
	return a
}

// Add adds figure to figure.
func (a Amounts) Add(b Amounts) Amounts { return a.zip(b, decimal.Decimal.Add) }

// Sub subtracts figure from figure.
func (a Amounts) Sub(b Amounts) Amounts { return a.zip(b, decimal.Decimal.Sub) }

// Mul multiplies figure by figure: a use by its prices gives a cost an hour.
func (a Amounts) Mul(b Amounts) Amounts { return a.zip(b, decimal.Decimal.Mul) }

// Scale multiplies every figure.
func (a Amounts) Scale(by decimal.Decimal) Amounts { return a.Mul(Amounts{by, by, by, by, by}) }

// Sum adds the figures up.
func (a Amounts) Sum() decimal.Decimal {
	return decimal.Sum(a.CPU, a.Memory, a.GPU, a.Storage, a.Network)
}

// IsZero tells whether every figure is zero.
func (a Amounts) IsZero() bool {
	return a.CPU.IsZero() && a.Memory.IsZero() && a.GPU.IsZero() && a.Storage.IsZero() && a.Network.IsZero()
}

// GiB converts bytes.
func GiB(bytes decimal.Decimal) decimal.Decimal { return bytes.Mul(gibPerByte) }

// Requested is the use that some requests stand for.
func Requested(requests corev1.ResourceList) Amounts {
	// Past this a quantity overflows, and no cluster is that large.
	const most = 1 << 53
	amount := func(name corev1.ResourceName) decimal.Decimal {
		quantity := requests[name]
		if quantity.Sign() <= 0 || quantity.AsApproximateFloat64() > most {
			return decimal.Zero
		}
		return decimal.New(quantity.MilliValue(), -3)
	}
	return Amounts{
		CPU: amount(corev1.ResourceCPU), GPU: amount("nvidia.com/gpu").Add(amount("amd.com/gpu")),
		Memory: GiB(amount(corev1.ResourceMemory)), Storage: GiB(amount(corev1.ResourceStorage)),
	}
}

// Prices reads a price list over the defaults, which are OpenCost's.
func Prices(list tenantv1beta1.Pricing, path *field.Path) (Amounts, error) {
	const maxExponent = 20
	var faults field.ErrorList
	price := func(name, given, fallback string) decimal.Decimal {
		value, err := decimal.NewFromString(cmp.Or(given, fallback))
		if err != nil || value.IsNegative() || value.Exponent() > maxExponent || value.Exponent() < -maxExponent {
			faults = append(faults, field.Invalid(path.Child(name), given, "must be a decimal number, zero or more, such as "+fallback))
		}
		return value
	}
	prices := Amounts{
		CPU: price("CPU", list.CPU, "0.031611"), Memory: price("RAM", list.RAM, "0.004237"),
		GPU: price("GPU", list.GPU, "0.95"), Storage: price("storage", list.Storage, "0.00005479452"),
	}
	return prices, faults.ToAggregate()
}
