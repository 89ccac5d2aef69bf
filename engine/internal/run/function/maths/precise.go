package maths

import "math"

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

func (a wide) exp() wide {
	doublings := math.Round(a.hi / math.Ln2)
	scale := math.Ldexp(1, int(doublings))
	power := series(a.add(ln2.mul(exact(-doublings))), 0, 1)
	return wide{power.hi * scale, power.lo * scale}
}

// ordinary reports whether x is positive, and far from both ends of the range.
func ordinary(x float64) bool { return x > 1e-290 && x < 1e290 }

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
	if y == 2 {
		return x * x
	}
	rough := math.Pow(x, y)
	if math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0) {
		return math.NaN()
	}
	if !ordinary(math.Abs(x)) || !ordinary(math.Abs(rough)) || !ordinary(math.Abs(y)) {
		return rough
	}
	return math.Copysign(wideLog(math.Abs(x)).mul(exact(y)).exp().hi, rough)
}

func hypot(x, y float64) float64 {
	if !ordinary(x*x + y*y) {
		return math.Hypot(x, y)
	}
	return exact(x).mul(exact(x)).add(exact(y).mul(exact(y))).sqrt().hi
}

// reducible reports whether an angle is one from which halfPi takes whole turns exactly enough.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 1e9 }

func sinCos(x float64) (sin, cos wide) {
	quarters := math.Round(x / halfPi.hi)
	r := exact(x).add(exact(halfPi.hi).mul(exact(-quarters))).add(exact(halfPi.lo).mul(exact(-quarters)))
	square := r.mul(r).neg()
	sin = r.mul(series(square, 1, 2))
	cos = series(square, 0, 2)
	for range int(quarters) & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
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
