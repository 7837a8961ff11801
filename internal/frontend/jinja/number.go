package jinja

import (
	"cmp"
	"math"
	"math/big"
)

// maxBits bounds a whole number at about the size past which Python refuses to print one.
const maxBits = 14_000

// asInt returns a bool or an int as an int.
func asInt(v Value) (int, bool) {
	if b, ok := v.(bool); ok {
		if b {
			return 1, true
		}
		return 0, true
	}
	n, ok := v.(int)
	return n, ok
}

// asBigInt returns a whole number of any size, which the caller must not change, or nil.
func asBigInt(v Value) *big.Int {
	if n, ok := asInt(v); ok {
		return big.NewInt(int64(n))
	}
	n, _ := v.(*big.Int)
	return n
}

// intIfFits returns n as an int if it fits one.
func intIfFits(n *big.Int) Value {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

func asFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	}
	n, ok := asInt(v)
	return float64(n), ok
}

func isNumber(v Value) bool {
	_, ok := asFloat(v)
	return ok
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// Int returns an argument that must be a whole number.
func (s *State) Int(v Value) int {
	if huge, ok := v.(*big.Int); ok { // as an index, it is past either end
		return huge.Sign() * (math.MaxInt / 2)
	}
	n, ok := asInt(usedGuess(v))
	if !ok {
		s.Fail("expected a whole number, found %s", typeName(v))
	}
	return min(max(n, -math.MaxInt/2), math.MaxInt/2)
}

// compareNumbers orders two numbers exactly. It returns false if either is NaN.
func compareNumbers(a, b Value) (int, bool) {
	i, leftWhole := asInt(a)
	j, rightWhole := asInt(b)
	if leftWhole && rightWhole {
		return cmp.Compare(i, j), true
	}
	x, _ := asFloat(a)
	y, _ := asFloat(b)
	if math.IsNaN(x) || math.IsNaN(y) {
		return 0, false
	}
	return exactFloat(a).Cmp(exactFloat(b)), true
}

func exactFloat(v Value) *big.Float {
	if f, ok := v.(float64); ok {
		return big.NewFloat(f)
	}
	return new(big.Float).SetInt(asBigInt(v))
}

// calculate applies an arithmetic operator to two numbers.
func (s *State) calculate(op string, a, b Value) Value {
	if result, ok := calculateSmall(op, a, b); ok {
		return result
	}
	x, leftNumber := asFloat(a)
	y, rightNumber := asFloat(b)
	if !leftNumber || !rightNumber {
		s.Fail("cannot apply %s to %s and %s", op, typeName(a), typeName(b))
	}
	divides := op[0] == '/' || op == "%"
	invertsZero := op == "**" && x == 0 && y < 0
	if (divides && y == 0) || invertsZero {
		s.Fail("division by zero")
	}
	i, j := asBigInt(a), asBigInt(b)
	if i != nil && j != nil && (op != "**" || y >= 0) {
		return s.calculateInt(op, i, j)
	}
	return s.calculateFloat(op, x, y)
}

// calculateSmall is the quick way for counters and indexes.
func calculateSmall(op string, a, b Value) (int, bool) {
	x, leftInt := a.(int)
	y, rightInt := b.(int)
	if !leftInt || !rightInt || max(x, y) > math.MaxInt32 || min(x, y) < math.MinInt32 {
		return 0, false
	}
	switch {
	case op == "+":
		return x + y, true
	case op == "-":
		return x - y, true
	case op == "*":
		return x * y, true
	case op == "%" && x >= 0 && y > 0:
		return x % y, true
	}
	return 0, false
}

func (s *State) calculateInt(op string, x, y *big.Int) Value {
	s.Charge(4 + (x.BitLen()+y.BitLen())/16)
	result := new(big.Int)
	switch op {
	case "+":
		result.Add(x, y)
	case "-":
		result.Sub(x, y)
	case "*":
		result.Mul(x, y)
	case "/":
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		sign := cmp.Or(x.Sign(), 1) * y.Sign() // in Python, 0 / -1 is -0.0
		return math.Copysign(f, float64(sign))
	case "//", "%":
		rest := new(big.Int)
		result.QuoRem(x, y, rest)
		if rest.Sign() != 0 && rest.Sign() != y.Sign() { // Python rounds down, not towards zero
			result.Sub(result, big.NewInt(1))
			rest.Add(rest, y)
		}
		if op == "%" {
			result = rest
		}
	default:
		if x.BitLen() > 1 && (y.BitLen() > 16 || (x.BitLen()-1)*int(y.Int64()) > maxBits) {
			s.Fail("a number has more than %d bits", maxBits)
		}
		result.Exp(x, y, nil)
	}
	if result.BitLen() > maxBits {
		s.Fail("a number has more than %d bits", maxBits)
	}
	return intIfFits(result)
}

func (s *State) calculateFloat(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "**":
		return s.power(x, y)
	}
	rest := math.Mod(x, y)
	quotient := (x - rest) / y
	switch {
	case rest == 0:
		rest = math.Copysign(0, y)
	case (rest < 0) != (y < 0):
		rest += y
		quotient--
	}
	switch {
	case op == "%":
		return rest
	case quotient == 0:
		return math.Copysign(0, x/y)
	}
	return math.Round(quotient)
}

// power is worked out exactly, since math.Pow may differ from Python's in the last digit.
func (s *State) power(x, y float64) float64 {
	const largest = 1100
	switch {
	case x == 0 || x == 1:
		return math.Pow(x, y)
	case y == 0.5 && x > 0:
		return math.Sqrt(x)
	case y != math.Trunc(y) || math.Abs(y) > largest || !isFinite(x):
		s.unsupported("this power")
	}
	s.Charge(10 * int(math.Abs(y)))
	f, _ := ratPower(new(big.Rat).SetFloat64(x), int(y)).Float64()
	return f
}

func ratPower(base *big.Rat, exponent int) *big.Rat {
	n := big.NewInt(int64(max(exponent, -exponent)))
	numerator := new(big.Int).Exp(base.Num(), n, nil)
	denominator := new(big.Int).Exp(base.Denom(), n, nil)
	result := new(big.Rat).SetFrac(numerator, denominator)
	if exponent < 0 {
		result.Inv(result)
	}
	return result
}

// truncated returns the whole part of a finite float.
func truncated(f float64) Value {
	n, _ := big.NewFloat(f).Int(nil)
	return intIfFits(n)
}

// round rounds half to even, as Python's round does. The result has the type of v.
func (s *State) round(v Value, digits int) Value {
	const most = 400 // more than any float has on either side of the point
	f, isFloat := v.(float64)
	exact := new(big.Rat)
	switch {
	case isFloat && !isFinite(f):
		return f
	case isFloat:
		exact.SetFloat64(f)
	case asBigInt(v) != nil && digits > -most:
		exact.SetInt(asBigInt(v))
	default:
		s.Fail("cannot round %s", typeName(v))
	}
	s.Charge(50)
	scale := ratPower(big.NewRat(10, 1), min(max(digits, -most), most))
	exact.Mul(exact, scale)
	down, rest := new(big.Int).DivMod(exact.Num(), exact.Denom(), new(big.Int))
	half := rest.Lsh(rest, 1).Cmp(exact.Denom())
	if half > 0 || (half == 0 && down.Bit(0) == 1) {
		down.Add(down, big.NewInt(1))
	}
	exact.SetInt(down).Quo(exact, scale)
	if !isFloat {
		return intIfFits(exact.Num())
	}
	rounded, _ := exact.Float64()
	return math.Copysign(rounded, f)
}

// numberAttr returns an attribute of a number, or nil.
func (s *State) numberAttr(v Value, name string) Value {
	f, isFloat := v.(float64)
	switch {
	case name == "real" && isFloat:
		return f
	case name == "imag" && isFloat:
		return 0.0
	case name == "is_integer" && isFloat:
		return Func(func(*State, Args) Value { return isFinite(f) && f == math.Trunc(f) })
	case name == "real", name == "numerator" && !isFloat:
		return intIfFits(asBigInt(v))
	case name == "imag":
		return 0
	case name == "denominator" && !isFloat:
		return 1
	case name == "bit_length" && !isFloat:
		return Func(func(*State, Args) Value { return asBigInt(v).BitLen() })
	}
	s.refuseAttr(name, "conjugate as_integer_ratio is_integer bit_count to_bytes from_bytes hex fromhex")
	return nil
}
