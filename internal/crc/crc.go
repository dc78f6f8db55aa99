// Package crc computes the checksums that converters append to their frames:
// most significant bit first, with no final inversion.
package crc

// Table holds the remainders of a 16-bit polynomial. An 8-bit polynomial works
// too: shift it, and read the sum, in the high byte.
type Table [256]uint16

// NewTable returns the table of a polynomial, given without its leading term.
func NewTable(polynomial uint16) *Table {
	t := new(Table)
	for i := range t {
		sum := uint16(i) << 8
		for range 8 {
			sum = sum<<1 ^ polynomial*(sum>>15)
		}
		t[i] = sum
	}
	return t
}

// Sum returns the checksum of data.
func (t *Table) Sum(seed uint16, data []byte) uint16 {
	for _, b := range data {
		seed = seed<<8 ^ t[byte(seed>>8)^b]
	}
	return seed
}
