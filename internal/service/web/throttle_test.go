package web

import (
	"strconv"
	"testing"
	"time"
)

func TestOnlyManyAddressesUseUpAnAccountsTries(t *testing.T) {
	throttle, now := newThrottle(), time.Now()
	admitted := func(peer string) bool {
		wait, _ := throttle.try(forStranger(peer, "ana"), now)
		return wait == 0
	}
	for range 3600 {
		now = now.Add(time.Second)
		admitted("stranger")
	}
	guesses := 0
	for peer := range 100 {
		if admitted(strconv.Itoa(peer)) {
			guesses++
		}
	}
	if guesses < 19 || guesses > 20 {
		t.Errorf("after an hour of one stranger's guesses, %d other addresses had a try, want 19 or 20", guesses)
	}
}
