package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Half an hour of frames is a hundred million numbers, and strconv would take
// most of any command's time. These functions give strconv's answers for plain
// decimals, eight digits at a time, and leave the rest to it.

const (
	eightZeros = 0x3030303030303030
	// lookAhead is how far past the end of a number scanNumber may read.
	lookAhead = 8
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16}

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// scanNumber reads a plain decimal at text[at:], and returns where it ends.
func scanNumber(text []byte, at int, decimalMark byte) (v float64, end int, ok bool) {
	var sign uint64
	if text[at] == '-' {
		sign = 1
	}
	at += int(sign)

	mantissa, end := scanDigits(text, at, 0)
	digits, decimals := end-at, 0
	if text[end] == decimalMark {
		if mantissa == 0 && digits == 1 && text[end+1]-'0' < 10 {
			digits = 0
		}
		at = end + 1
		mantissa, end = scanDigits(text, at, mantissa)
		decimals = end - at
	}
	if digits += decimals; digits == 0 || digits > 19 {
		return 0, end, false
	}
	if text[end]|0x20 == 'e' {
		negative := text[end+1] == '-'
		if at = end + 1; negative || text[at] == '+' {
			at++
		}
		var exponent uint64
		if exponent, end = scanDigits(text, at, 0); end == at || end > at+3 {
			return 0, end, false
		} else if negative {
			decimals += int(exponent)
		} else {
			decimals -= int(exponent)
		}
	}

	switch exact := mantissa < 1<<53; {
	case exact && uint(decimals) < uint(len(exactPowers)):
		v = float64(int64(mantissa)) / exactPowers[decimals]
	case exact && uint(-decimals) < uint(len(exactPowers)):
		v = float64(int64(mantissa)) * exactPowers[-decimals]
	case uint(decimals) < uint(len(exactPowers)):
		v = divideLong(mantissa, decimals)
	default:
		return 0, end, false
	}
	return math.Float64frombits(math.Float64bits(v) | sign<<63), end, true
}

// scanDigits appends the digits at text[at:] to n.
func scanDigits(text []byte, at int, n uint64) (_ uint64, end int) {
	for {
		word := binary.LittleEndian.Uint64(text[at:]) ^ eightZeros
		count := bits.TrailingZeros64((word|(word+0x7676767676767676))&0x8080808080808080) / 8
		word <<= 64 - 8*uint(count)
		word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		n = n*powersOfTen[count] + word*(10000<<32+1)>>32
		if at += count; count < 8 {
			return n, at
		}
	}
}

// divideLong returns mantissa / 10^decimals, correctly rounded, for a mantissa too long for a float64.
func divideLong(mantissa uint64, decimals int) float64 {
	fives := uint64(int64(exactPowers[decimals] * powerOfTwo(-decimals)))
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(fives)
	mantissa <<= up
	quotient, remainder := bits.Div64(mantissa>>2, mantissa<<62, fives<<down)
	return float64(int64(quotient|min(remainder, 1))) * powerOfTwo(down-up-62-decimals)
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(1023+n) << 52) }

// maxDecimals is the most that a column can be rounded to.
const maxDecimals = 15

// round returns v to so many decimals, or as it is if it has no digits to spare.
func round(v float64, decimals int) float64 {
	if scaled := v * exactPowers[decimals]; math.Abs(scaled) < 1<<52 {
		return math.RoundToEven(scaled) / exactPowers[decimals]
	}
	return v
}

// appendExact writes v so that it reads back exactly.
func appendExact(dst []byte, v float64) []byte {
	const likelyDecimals = 8 // enough for most values that were read from text
	if math.Abs(v) < 1e7 && round(v, likelyDecimals) == v {
		return appendRounded(dst, v, likelyDecimals)
	}
	return appendShortest(dst, v)
}

func appendShortest(dst []byte, v float64) []byte {
	if size := math.Abs(v); size >= 1e-5 && size < 1e17 {
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// appendRounded writes round(v, decimals), with no trailing zeros.
func appendRounded(dst []byte, v float64, decimals int) []byte {
	size := math.Abs(v)
	scaled := size * exactPowers[decimals]
	if scaled >= 1<<52 || size >= 1e8-1 {
		return appendShortest(dst, round(v, decimals))
	}
	n := uint64(int64(math.RoundToEven(scaled)))
	whole, fraction := n/powersOfTen[decimals], n%powersOfTen[decimals]

	// Eight digits are stored at once; what is written in excess is cut off.
	const room = 1 + 8 + 1 + 16
	dst = slices.Grow(dst, room)
	text, at := (*[room]byte)(dst[len(dst):len(dst)+room]), int(math.Float64bits(v)>>63)&int(min(n, 1))
	text[0] = '-'
	if whole < 10 {
		text[at] = '0' + byte(whole)
		at++
	} else {
		digits := spreadDigits(whole)
		zeros := bits.TrailingZeros64(digits) / 8
		binary.LittleEndian.PutUint64(text[at:], digits>>(8*zeros)|eightZeros)
		at += 8 - zeros
	}
	if fraction == 0 {
		return dst[:len(dst)+at]
	}
	text[at] = '.'
	fraction *= powersOfTen[16-decimals]
	last := spreadDigits(fraction / 1e8)
	binary.LittleEndian.PutUint64(text[at+1:], last|eightZeros)
	if fraction%1e8 != 0 {
		at, last = at+8, spreadDigits(fraction%1e8)
		binary.LittleEndian.PutUint64(text[at+1:], last|eightZeros)
	}
	return dst[:len(dst)+at+9-bits.LeadingZeros64(last)/8]
}

// spreadDigits returns the eight digits of n, one in each byte, the first in the lowest.
func spreadDigits(n uint64) uint64 {
	n = n/10000 | n%10000<<32
	hundreds := n * 10486 >> 20 & 0x0000007f0000007f
	n = hundreds | (n-100*hundreds)<<16
	tens := n * 103 >> 10 & 0x000f000f000f000f
	return tens | (n-10*tens)<<8
}
