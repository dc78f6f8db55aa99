package crc

import "testing"

func TestCheckValues(t *testing.T) {
	for _, c := range []struct{ polynomial, seed, want uint16 }{
		{0x755B, 0, 0x20FE}, {0x1021, 0xFFFF, 0x29B1}, {0x07 << 8, 0, 0xF4 << 8},
	} {
		if got := NewTable(c.polynomial).Sum(c.seed, []byte("123456789")); got != c.want {
			t.Errorf("polynomial %#x gives %#x, want %#x", c.polynomial, got, c.want)
		}
	}
}
