package maths

import (
	"math"
	"math/bits"
	"sync"
)

// Java's elementary functions nearly always give the nearest DOUBLE, and several of Go's are a few
// units off in the last place, which shows: log10(1000) would be 2.9999999999999996. The ones here
// work in twice the precision, and round once.

// wide is the unevaluated sum of a float64 and a much smaller one.
type wide struct{ hi, lo float64 }

var (
	ln2    = wide{0.6931471805599453, 2.3190468138462996e-17}
	ln10   = wide{2.302585092994046, -2.1707562233822494e-16}
	halfPi = wide{1.5707963267948966, 6.123233995736766e-17}
)

func exact(x float64) wide { return wide{x, 0} }

func normalized(hi, lo float64) wide {
	sum := hi + lo
	return wide{sum, lo - (sum - hi)}
}

func (a wide) add(b wide) wide {
	sum := a.hi + b.hi
	fromB := sum - a.hi
	return normalized(sum, a.hi-(sum-fromB)+(b.hi-fromB)+a.lo+b.lo)
}

func (a wide) mul(b wide) wide {
	product := float64(a.hi * b.hi)
	return normalized(product, math.FMA(a.hi, b.hi, -product)+(a.hi*b.lo+a.lo*b.hi))
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	return normalized(quotient, a.add(b.mul(exact(-quotient))).hi/b.hi)
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.hi)
	return normalized(root, a.add(exact(root).mul(exact(-root))).hi/(2*root))
}

var inverseFactorials = func() (table [22]wide) {
	table[0] = exact(1)
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1].div(exact(float64(n)))
	}
	return table
}()

// series sums x^k / (first + k*stride)! for |x| < 0.7. The small terms need no more than a float64.
func series(x wide, first, stride int) wide {
	n := first + (len(inverseFactorials)-1-first)/stride*stride
	var tail float64
	for ; n > 5; n -= stride {
		tail = tail*x.hi + inverseFactorials[n].hi
	}
	sum := exact(tail)
	for ; n >= first; n -= stride {
		sum = sum.mul(x).add(inverseFactorials[n])
	}
	return sum
}

// maxExponent bounds the powers of e that neither overflow nor lose digits.
const maxExponent = 690

// The series take dozens of steps, so they serve only to fill tables, at steps that are fine enough
// for a short polynomial to cover what lies between.
const tableSteps = 256

// rootsOfTwo holds 2^(i/tableSteps).
var rootsOfTwo = sync.OnceValue(func() *[tableSteps]wide {
	var table [tableSteps]wide
	for i := range table {
		doublings := i / (tableSteps / 2) // which keep the series to the short side of zero
		power := series(ln2.mul(exact(float64(i)/tableSteps-float64(doublings))), 0, 1)
		table[i] = power.mul(exact(float64(1 + doublings)))
	}
	return &table
})

// exp is for |a| of at most maxExponent.
func (a wide) exp() wide {
	steps := math.RoundToEven(a.hi * (tableSteps / math.Ln2))
	r := a.add(ln2.mul(exact(-steps / tableSteps)))
	x := r.hi
	r.lo += x*r.lo + x*x*(1.0/2+x*(1.0/6+x*(1.0/24+x*(1.0/120+x*(1.0/720)))))

	root := rootsOfTwo()[int(steps)&(tableSteps-1)]
	power := root.add(root.mul(normalized(r.hi, r.lo)))
	doublings := int(steps) >> bits.TrailingZeros(tableSteps)
	scale := math.Float64frombits(uint64(doublings+1023) << 52)
	return wide{power.hi * scale, power.lo * scale}
}

// ordinary reports whether x is positive, and far from both ends of the range.
func ordinary(x float64) bool { return x > 1e-290 && x < 1e290 }

// maxOrdinaryExponent is the logarithm of the largest ordinary number.
const maxOrdinaryExponent = 290 * math.Ln10

// wideLog improves math.Log of an ordinary x by one step of Newton's method.
func wideLog(x float64) wide {
	guess := math.Log(x)
	return exact(guess).add(exact(x).mul(exact(-guess).exp()).add(exact(-1)))
}

func exp(x float64) float64 {
	if math.Abs(x) < maxExponent {
		return exact(x).exp().hi
	}
	return math.Exp(x)
}

func log10(x float64) float64 {
	if !ordinary(x) {
		return math.Log10(x)
	}
	return wideLog(x).div(ln10).hi
}

func pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0):
		return math.NaN()
	case !ordinary(math.Abs(x)) || !ordinary(math.Abs(y)) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	exponent := wideLog(math.Abs(x)).mul(exact(y))
	if math.Abs(exponent.hi) > maxOrdinaryExponent {
		return math.Pow(x, y)
	}
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -exponent.exp().hi
	}
	return exponent.exp().hi
}

func hypot(x, y float64) float64 {
	if !ordinary(x*x + y*y) {
		return math.Hypot(x, y)
	}
	return exact(x).mul(exact(x)).add(exact(y).mul(exact(y))).sqrt().hi
}

// reducible reports whether an angle is one from which halfPi takes whole turns exactly enough.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 1e9 }

// sinesAndCosines holds those of i/tableSteps, as far as an eighth of a turn.
var sinesAndCosines = sync.OnceValue(func() *[tableSteps][2]wide {
	var table [tableSteps][2]wide
	for i := 0; i < tableSteps*0.8125; i++ {
		x := exact(float64(i) / tableSteps)
		square := x.mul(x).neg()
		table[i] = [2]wide{x.mul(series(square, 1, 2)), series(square, 0, 2)}
	}
	return &table
})

func sinCos(x float64) (sin, cos wide) {
	quarters := math.RoundToEven(x * (2 / math.Pi))
	r := exact(x).add(exact(halfPi.hi).mul(exact(-quarters))).add(exact(halfPi.lo).mul(exact(-quarters)))
	steps := math.RoundToEven(r.hi * tableSteps)
	near := &sinesAndCosines()[int(math.Abs(steps))]
	sin, cos = near[0], near[1]
	if steps < 0 {
		sin = sin.neg()
	}

	// What is left of the angle is tiny, and so are its sine and what its cosine lacks of 1.
	r = normalized(r.hi-steps/tableSteps, r.lo)
	square := r.hi * r.hi
	restSin := wide{r.hi, r.lo - r.hi*square*(1.0/6-square*(1.0/120-square*(1.0/5040)))}
	lack := r.hi*r.lo + square*(1.0/2-square*(1.0/24-square*(1.0/720)))
	sin, cos = sin.turned(cos, restSin, lack), cos.turned(sin.neg(), restSin, lack)

	for range int(quarters) & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
}

// turned returns a sine or a cosine a small angle further on, given its slope.
func (a wide) turned(slope, sine wide, lack float64) wide {
	change := slope.mul(sine)
	change.lo -= a.hi * lack
	return a.add(change)
}

func circular(rough func(float64) float64, precise func(sin, cos wide) wide) func(float64) float64 {
	return func(x float64) float64 {
		if !reducible(x) {
			return rough(x)
		}
		return precise(sinCos(x)).hi
	}
}

var (
	sin = circular(math.Sin, func(sin, _ wide) wide { return sin })
	cos = circular(math.Cos, func(_, cos wide) wide { return cos })
	tan = circular(math.Tan, wide.div)
)

// angleOf improves a guess at the angle of the point (x, y) by the angle that is left after turning back by it.
func angleOf(guess float64, y, x wide) float64 {
	if !reducible(guess) || !ordinary(math.Abs(x.hi)) || !ordinary(math.Abs(y.hi)) {
		return guess
	}
	sin, cos := sinCos(guess)
	return guess + y.mul(cos).add(x.mul(sin).neg()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

func atan2(y, x float64) float64 { return angleOf(math.Atan2(y, x), exact(y), exact(x)) }

// otherLeg is the square root of 1 - x².
func otherLeg(x float64) wide { return exact(1).add(exact(x).mul(exact(-x))).sqrt() }

func asin(x float64) float64 { return angleOf(math.Asin(x), exact(x), otherLeg(x)) }
func acos(x float64) float64 { return angleOf(math.Acos(x), otherLeg(x), exact(x)) }
