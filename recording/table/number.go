package table

import (
	"encoding/binary"
	"math"
	"math/bits"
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

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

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

// appendNumber writes v so that it reads back exactly. It is quick if v has at most so many decimals.
func appendNumber(dst []byte, v float64, decimals int) []byte {
	size := math.Abs(v)
	scaled := math.RoundToEven(size * exactPowers[decimals])
	if scaled >= 1<<52 || scaled/exactPowers[decimals] != size {
		return strconv.AppendFloat(dst, v, 'g', -1, 64)
	}
	n := uint64(int64(scaled))
	high, low := spreadDigits(n/1e8), spreadDigits(n%1e8)
	leading, trailing := bits.TrailingZeros64(high)/8, bits.LeadingZeros64(low)/8
	if high == 0 {
		leading += bits.TrailingZeros64(low) / 8
	}
	if low == 0 {
		trailing += bits.LeadingZeros64(high) / 8
	}
	var digits [32]byte
	binary.LittleEndian.PutUint64(digits[0:], high|eightZeros)
	binary.LittleEndian.PutUint64(digits[8:], low|eightZeros)

	// Copies of a fixed size are single instructions; what they write in excess is cut off.
	at, point := len(dst), 16-decimals
	dst = append(dst, make([]byte, 34)...)
	dst[at] = '-'
	at += int(math.Float64bits(v)>>63) & int(min(n, 1))
	leading = min(leading, point-1)
	*(*[16]byte)(dst[at:]) = [16]byte(digits[leading:])
	at += point - leading
	if trailing >= decimals {
		return dst[:at]
	}
	dst[at] = '.'
	*(*[16]byte)(dst[at+1:]) = [16]byte(digits[point:])
	return dst[:at+1+decimals-trailing]
}

// spreadDigits returns the eight digits of n, one in each byte, the first in the lowest.
func spreadDigits(n uint64) uint64 {
	n = n/10000 | n%10000<<32
	hundreds := n * 10486 >> 20 & 0x0000007f0000007f
	n = hundreds | (n-100*hundreds)<<16
	tens := n * 103 >> 10 & 0x000f000f000f000f
	return tens | (n-10*tens)<<8
}
