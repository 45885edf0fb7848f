package support

import "math"

// CompareStrings returns a number that is below, at or above zero as a is to b.
func CompareStrings(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

// DecodeRune returns the rune at s[at] and the position after it, as a range loop does.
func DecodeRune(s string, at int) (r rune, next int) {
	const replacement = '\uFFFD'
	var extra int
	var least rune
	switch r = rune(s[at]); {
	case r < 0x80:
		return r, at + 1
	case r&0xe0 == 0xc0:
		r, extra, least = r&0x1f, 1, 0x80
	case r&0xf0 == 0xe0:
		r, extra, least = r&0x0f, 2, 0x800
	case r&0xf8 == 0xf0:
		r, extra, least = r&0x07, 3, 0x10000
	default:
		return replacement, at + 1
	}
	for i := at + 1; i <= at+extra; i++ {
		if i >= len(s) || s[i]&0xc0 != 0x80 {
			return replacement, at + 1
		}
		r = r<<6 | rune(s[i]&0x3f)
	}
	if r < least || r > 0x10ffff || r&^0x7ff == 0xd800 {
		return replacement, at + 1
	}
	return r, at + 1 + extra
}

// DivideComplex returns (a+bi)/(c+di) by Smith's method, with the special cases of C99's Annex G.
func DivideComplex(a, b, c, d float64) (re, im float64) {
	if math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		scale := c + ratio*d
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + ratio*c
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if !math.IsNaN(re) || !math.IsNaN(im) {
		return re, im
	}
	scale := math.Inf(1)
	switch {
	case c == 0 && d == 0 && (!math.IsNaN(a) || !math.IsNaN(b)):
		scale = math.Copysign(scale, c)
		return scale * a, scale * b
	case infinite(a, b) && finite(c, d):
		a, b = direction(a), direction(b)
	case infinite(c, d) && finite(a, b):
		c, d, scale = direction(c), direction(d), 0
	default:
		return re, im
	}
	return scale * (a*c + b*d), scale * (b*c - a*d)
}

func infinite(x, y float64) bool { return math.IsInf(x, 0) || math.IsInf(y, 0) }

func finite(x, y float64) bool {
	return math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64
}

// direction returns 1 for an infinity and 0 for anything else, with the sign of x.
func direction(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(1, x)
	}
	return math.Copysign(0, x)
}
