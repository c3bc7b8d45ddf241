package check

import (
	"slices"
	"strings"
)

// kind is a set of the machine's types.
type kind uint16

const (
	kString kind = 1 << iota
	kInt
	kFloat
	kBool
	kList
	kTuple
	kRange
	kDict
	kFunc
	kNone

	kAny      = kNone<<1 - 1
	kNumber   = kInt | kFloat
	kSequence = kList | kTuple | kRange
	kIterable = kSequence | kDict
	kSized    = kIterable | kString
)

func (k kind) String() string {
	if k&kNumber == kNumber {
		k &^= kInt
	}
	if k&kList != 0 {
		k &^= kTuple | kRange
	}
	var names []string
	for i, name := range [...]string{
		"a string", "an integer", "a number", "a boolean", "a list", "a tuple", "a range", "a dict", "a function", "None",
	} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// trust says how much of a value's text the plan's author has vouched for.
type trust uint8

const (
	trustNone  trust = iota
	trustStart       // its start: it may begin a word with "-"
	trustAll         // all of it, so that its pieces may too
)

// typ describes the values that an expression can have. It is never changed once made.
type typ struct {
	kinds  kind
	values []string // if not nil, all the strings that it can be
	elem   *typ     // a sequence's items or a dict's values; nil is unknown
	fields map[string]*typ
	closed bool // a dict has no keys but its fields

	trust trust // for a list, the least of its items
	blank bool  // it may be an empty literal, so that what is added to it comes first
	flag  bool  // it may be, or hold, a literal that starts with "-"
}

var (
	nothing    = &typ{trust: trustAll} // no value at all: an empty list's items, a return step
	anyType    = &typ{kinds: kAny}
	stringType = &typ{kinds: kString}
	intType    = &typ{kinds: kInt, trust: trustAll}
	floatType  = &typ{kinds: kFloat, trust: trustAll}
	numberType = &typ{kinds: kNumber, trust: trustAll}
	boolType   = &typ{kinds: kBool, trust: trustAll}
	noneType   = &typ{kinds: kNone, trust: trustAll}
	funcType   = &typ{kinds: kFunc}
)

func literalType(s string) *typ {
	return &typ{kinds: kString, values: []string{s}, trust: trustAll, blank: s == "", flag: strings.HasPrefix(s, "-")}
}

func listOf(elem *typ) *typ { return sequenceOf(kList, elem) }

func sequenceOf(k kind, elem *typ) *typ {
	return &typ{kinds: k, elem: elem, trust: elem.trust, flag: elem.flag}
}

func record(fields map[string]*typ) *typ { return &typ{kinds: kDict, fields: fields, closed: true} }

// may reports whether a value can be of one of the kinds. Code that is never
// reached can do anything.
func (t *typ) may(k kind) bool { return t.kinds == 0 || t.kinds&k != 0 }

// is reports whether a value is of one of the kinds, unless it is None.
func (t *typ) is(k kind) bool { return t.kinds&k != 0 && t.kinds&^(k|kNone) == 0 }

// String names the type. That a step may have been skipped is beside the point of an error.
func (t *typ) String() string {
	switch t.kinds {
	case kNone:
		return "None"
	case kAny:
		return "a value"
	}
	return (t.kinds &^ kNone).String()
}

// without returns t less some kinds.
func (t *typ) without(k kind) *typ {
	if t.kinds&k == 0 || t.kinds == kAny {
		return t
	}
	less := *t
	less.kinds &^= k
	return &less
}

// Joins stop at this much detail, so that their cost is bounded.
const (
	maxJoinDepth = 8
	maxValues    = 256
)

// join returns a type that has the values of both.
func (c *checker) join(a, b *typ) *typ { return c.joinAt(a, b, 0) }

func (c *checker) joinAt(a, b *typ, depth int) *typ {
	switch {
	case a == nil || b == nil:
		return nil
	case a == b || b.kinds == 0:
		return a
	case a.kinds == 0:
		return b
	case depth > maxJoinDepth:
		return anyType
	}
	if t := c.joined[[2]*typ{a, b}]; t != nil {
		return t
	}
	t := &typ{kinds: a.kinds | b.kinds, trust: min(a.trust, b.trust), blank: a.blank || b.blank, flag: a.flag || b.flag}
	switch {
	case !a.may(kString):
		t.values = b.values
	case !b.may(kString):
		t.values = a.values
	case a.values != nil && b.values != nil && len(a.values)+len(b.values) <= maxValues:
		t.values = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.values, b.values))))
	}
	switch {
	case !a.may(kIterable):
		t.elem, t.fields, t.closed = b.elem, b.fields, b.closed
	case !b.may(kIterable):
		t.elem, t.fields, t.closed = a.elem, a.fields, a.closed
	default:
		t.elem = c.joinAt(a.elem, b.elem, depth+1)
		if a.closed && b.closed && len(a.fields)+len(b.fields) <= maxValues {
			t.closed, t.fields = true, map[string]*typ{}
			for _, fields := range [...]map[string]*typ{a.fields, b.fields} {
				for name, field := range fields {
					if other := t.fields[name]; other != nil {
						field = c.joinAt(other, field, depth+1)
					}
					t.fields[name] = field
				}
			}
		}
		c.joined[[2]*typ{a, b}] = t
	}
	return t
}

// element returns the type of a sequence's items, or of a dict's values.
func (c *checker) element(t *typ) *typ {
	if t.elem == nil || c.mutated {
		return anyType
	}
	return t.elem
}

// items returns the type of what a loop over t gives.
func (c *checker) items(t *typ) *typ {
	if t.may(kDict) {
		return anyType
	}
	return c.element(t)
}

// field returns the type of a dict's key, or nil if it certainly has no such key.
func (c *checker) field(t *typ, name string) *typ {
	switch {
	case c.mutated:
		return anyType
	case t.fields[name] != nil:
		return t.fields[name]
	case t.closed:
		return nil
	}
	return c.element(t)
}
