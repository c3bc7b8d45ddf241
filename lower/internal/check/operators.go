package check

import (
	"strings"

	"go.starlark.net/syntax"
)

func (c *checker) unary(e *syntax.UnaryExpr) *typ {
	switch e.Op {
	case syntax.NOT:
		c.infer(e.X)
		return boolType
	case syntax.TILDE:
		c.expect(e.X, kInt, "the operand of ~")
		return intType
	case syntax.MINUS, syntax.PLUS:
		return &typ{kinds: c.expect(e.X, kNumber, "the operand of "+e.Op.String()).kinds & kNumber, trust: trustAll}
	}
	c.errorf(c.pos(e.OpPos), "pass each argument by itself", "*args and **kwargs are not supported")
	return anyType
}

func (c *checker) binary(e *syntax.BinaryExpr) *typ {
	x := c.infer(e.X)
	switch e.Op {
	case syntax.OR:
		return c.join(x.without(kNone), c.inferIf(e.X, false, e.Y))
	case syntax.AND:
		// The left side is the result only if it is false, and then it starts no word.
		empty := &typ{kinds: x.kinds, elem: nothing, closed: true, trust: trustAll, blank: true}
		return c.join(empty, c.inferIf(e.X, true, e.Y))
	}
	y := c.infer(e.Y)
	switch e.Op {
	case syntax.EQL, syntax.NEQ:
		_, fixed := e.X.(*syntax.Literal)
		if x.kinds != kNone && y.kinds != kNone && !mayEqual(x, y) && !fixed {
			c.warnf(WConstant, c.pos(e.OpPos), conversionHint(x, y.kinds), "%s is never equal to %s", describe(x), describe(y))
		}
		c.lineEnd(e)
		return boolType
	case syntax.IN, syntax.NOT_IN:
		if !y.may(kIterable) && (!y.may(kString) || !x.may(kString)) {
			c.errorf(c.pos(e.OpPos), conversionHint(x, y.kinds), "cannot look for %s in %s", x, y)
		} else if text, ok := stringLiteral(e.X); ok && y.fields["stdout"] != nil && c.field(y, text) == nil {
			c.warnf(WConstant, c.pos(e.OpPos), conversionHint(y, kString), "%q is never one of this value's fields", text)
		}
		return boolType
	}
	if x.kinds == 0 || y.kinds == 0 {
		return anyType
	}
	var result kind
	for a := kind(1); a < kAny; a <<= 1 {
		for b := kind(1); b < kAny && x.kinds&a != 0; b <<= 1 {
			if y.kinds&b != 0 {
				result |= apply(e.Op, a, b)
			}
		}
	}
	if result == 0 {
		hint := conversionHint(x, y.kinds)
		if e.Op == syntax.PIPE && y.kinds == kAny {
			hint = "there are no filters; call a function or a method, as in x.upper()"
		} else if hint == "" || e.Op == syntax.PLUS && x.is(kString) {
			hint = conversionHint(y, x.kinds)
		}
		c.errorf(c.pos(e.OpPos), hint, "cannot apply %s to %s and %s", e.Op, x, y)
		return anyType
	}
	return c.resultType(e, result, x, y)
}

// apply returns the kind that an operator gives for two single kinds, or 0 if it fails.
func apply(op syntax.Token, a, b kind) kind {
	var arithmetic kind
	if (a|b)&^kNumber == 0 {
		arithmetic = max(a, b)
	}
	switch op {
	case syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		if arithmetic != 0 || a == b && a&(kString|kBool|kList|kTuple) != 0 {
			return kBool
		}
		return 0
	case syntax.PLUS:
		return arithmetic | a&b&(kString|kList|kTuple)
	case syntax.STAR:
		if a == kInt || b == kInt {
			return arithmetic | (a|b)&(kString|kList|kTuple)
		}
	case syntax.SLASH:
		if arithmetic != 0 {
			return kFloat
		}
	case syntax.PERCENT:
		return arithmetic | a&kString
	case syntax.PIPE:
		return a & b & (kInt | kDict)
	case syntax.AMP, syntax.CIRCUMFLEX, syntax.LTLT, syntax.GTGT:
		return a & b & kInt
	}
	return arithmetic
}

func (c *checker) resultType(e *syntax.BinaryExpr, result kind, x, y *typ) *typ {
	switch {
	case result&^(kNumber|kBool) == 0:
		return &typ{kinds: result, trust: trustAll}
	case result == kString && e.Op == syntax.PERCENT:
		return formatted(x, "%", y.trust)
	case result == kString && e.Op == syntax.PLUS:
		t := &typ{kinds: kString, trust: min(x.trust, y.trust), blank: x.blank && y.blank, flag: x.flag}
		if x.trust != trustNone && !x.blank {
			t.trust = max(t.trust, trustStart)
		}
		return t
	case result&^kSequence == 0 && e.Op == syntax.PLUS:
		// Each item starts a word of its own, so both sides count.
		return &typ{kinds: result, elem: c.join(x.elem, y.elem), trust: min(x.trust, y.trust), flag: x.flag || y.flag}
	}
	return &typ{kinds: result, trust: min(x.trust, y.trust), blank: true}
}

// formatted is the type of a format string with values put in at each marker.
func formatted(format *typ, marker string, values trust) *typ {
	t := &typ{kinds: kString, trust: min(format.trust, values), blank: true, flag: format.flag}
	if len(format.values) == 1 && format.values[0] != "" && !strings.HasPrefix(format.values[0], marker) {
		t.trust, t.blank = max(t.trust, trustStart), false
	}
	return t
}
