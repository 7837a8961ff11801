package collector

import "testing"

func TestHeadroom(t *testing.T) {
	for _, c := range []struct {
		live, lean, generous int64 // in MB
	}{{4, 24, 32}, {30, 30, 240}, {100, 100, 284}, {300, 300, 300}} {
		lean := headroom(c.live<<20, false) >> 20
		generous := headroom(c.live<<20, true) >> 20
		if lean != c.lean || generous != c.generous {
			t.Errorf("with %d MB in use: %d MB, or %d when generous; want %d and %d", c.live, lean, generous, c.lean, c.generous)
		}
	}
}
