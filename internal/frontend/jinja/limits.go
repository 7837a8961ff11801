package jinja

// The limits on one template.
const (
	MaxSteps  = 20_000_000 // over all of its paths
	MaxDepth  = 200        // of macro calls, of nested syntax and of nested values
	MaxOutput = 16 << 20   // bytes in the output, or in any one string
	MaxPaths  = 256
	// MaxCombined is how many of an Explorer's minor tests are tried in every combination.
	MaxCombined = 5
)

// Charge counts work against MaxSteps.
func (s *State) Charge(steps int) {
	s.path.steps += steps
	if s.path.steps > MaxSteps {
		s.Fail("the template takes more than %d steps", MaxSteps)
	}
}

// reserve accounts for a string of n bytes, before it is built where it could be large.
func (s *State) reserve(n int) {
	if n > MaxOutput || n < 0 {
		s.Fail("the template makes more than %d MiB of text", MaxOutput>>20)
	}
	s.Charge(1 + n/8)
}

// Text is Str, counted against the limits.
func (s *State) Text(v Value) string {
	text := Str(v)
	s.reserve(len(text))
	return text
}

func (s *State) enter() {
	s.Charge(4)
	s.depth++
	if s.depth > MaxDepth {
		s.Fail("macros or values nest more than %d deep", MaxDepth)
	}
}

func (s *State) leave() { s.depth-- }
