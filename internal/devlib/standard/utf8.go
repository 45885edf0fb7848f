package standard

const (
	replacement = '\uFFFD'
	maxRune     = 0x10ffff
	maxEncoded  = 4
)

type text interface{ string | []byte }

func UTF8RuneStart(b byte) bool { return b&0xc0 != 0x80 }
func UTF8ValidRune(r rune) bool { return uint32(r) <= maxRune && r&^0x7ff != 0xd800 }

func UTF8RuneLen(r rune) int {
	switch {
	case !UTF8ValidRune(r):
		return -1
	case r < 1<<7:
		return 1
	case r < 1<<11:
		return 2
	case r < 1<<16:
		return 3
	}
	return 4
}

// encoding returns the rune that stands for r, and its size.
func encoding(r rune) (rune, int) {
	if !UTF8ValidRune(r) {
		r = replacement
	}
	return r, UTF8RuneLen(r)
}

func UTF8EncodeRune(p []byte, r rune) int {
	r, size := encoding(r)
	for i := size - 1; i > 0; i-- {
		p[i], r = 0x80|byte(r)&0x3f, r>>6
	}
	if size > 1 {
		r |= 0xf00 >> size
	}
	p[0] = byte(r)
	return size
}

func UTF8AppendRune(p []byte, r rune) []byte {
	r, size := encoding(r)
	p = append(p, make([]byte, size)...)
	UTF8EncodeRune(p[len(p)-size:], r)
	return p
}

// scan reads the rune at the start of s, which is not empty. If that is wrong, or is cut short,
// the size is 0.
func scan[T text](s T) (r rune, size int, short bool) {
	low, high := byte(0x80), byte(0xbf) // for the second byte, which rules out long forms and surrogates
	switch lead := s[0]; {
	case lead < 0x80:
		return rune(lead), 1, false
	case lead < 0xc2 || lead > 0xf4:
		return 0, 0, false
	case lead < 0xe0:
		size = 2
	case lead == 0xe0:
		size, low = 3, 0xa0
	case lead == 0xed:
		size, high = 3, 0x9f
	case lead < 0xf0:
		size = 3
	case lead == 0xf0:
		size, low = 4, 0x90
	case lead == 0xf4:
		size, high = 4, 0x8f
	default:
		size = 4
	}
	r = rune(s[0] & (0x7f >> size))
	for i := 1; i < size; i++ {
		if i >= len(s) || s[i] < low || s[i] > high {
			return 0, 0, i >= len(s)
		}
		r, low, high = r<<6|rune(s[i]&0x3f), 0x80, 0xbf
	}
	return r, size, false
}

func decode[T text](s T) (rune, int) {
	if len(s) == 0 {
		return replacement, 0
	}
	if r, size, _ := scan(s); size > 0 {
		return r, size
	}
	return replacement, 1
}

func decodeLast[T text](s T) (rune, int) {
	if len(s) == 0 {
		return replacement, 0
	}
	size := 1
	for size < min(len(s), maxEncoded) && !UTF8RuneStart(s[len(s)-size]) {
		size++
	}
	if r, n := decode(s[len(s)-size:]); n == size {
		return r, size
	}
	return replacement, 1
}

func full[T text](s T) bool {
	if len(s) == 0 {
		return false
	}
	_, _, short := scan(s)
	return !short
}

// count returns the number of runes, where each wrong byte is one, and whether there is no such byte.
func count[T text](s T) (n int, valid bool) {
	for valid = true; len(s) > 0; n++ {
		_, size, _ := scan(s)
		s, valid = s[max(size, 1):], valid && size > 0
	}
	return n, valid
}

func UTF8DecodeRune(p []byte) (rune, int)             { return decode(p) }
func UTF8DecodeRuneInString(s string) (rune, int)     { return decode(s) }
func UTF8DecodeLastRune(p []byte) (rune, int)         { return decodeLast(p) }
func UTF8DecodeLastRuneInString(s string) (rune, int) { return decodeLast(s) }
func UTF8FullRune(p []byte) bool                      { return full(p) }
func UTF8FullRuneInString(s string) bool              { return full(s) }
func UTF8RuneCount(p []byte) int                      { n, _ := count(p); return n }
func UTF8RuneCountInString(s string) int              { n, _ := count(s); return n }
func UTF8Valid(p []byte) bool                         { _, valid := count(p); return valid }
func UTF8ValidString(s string) bool                   { _, valid := count(s); return valid }
