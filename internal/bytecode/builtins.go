package bytecode

// Builtin describes a function or method that the machine provides.
type Builtin struct {
	Name string
	// Params names the parameters, after a method's receiver, with spaces
	// between. An optional one that is left out is the same as None.
	Params   string
	Required int
	Variadic bool // it takes any number of further positional arguments
	// Named says that it takes any keyword arguments. They arrive as a last
	// argument: a dict, or None.
	Named   bool
	Method  bool
	Runtime bool // it is for svm's runtime library, and hidden from plans
}

// Builtins returns the built-ins. The index of each is its number in
// [OpBuiltin], and so part of the stored format. The caller must not change them.
//
// The compiler adds len, catch and host, which are operations, and the key
// parameter of sorted, min and max.
func Builtins() []Builtin { return builtins[:] }

var builtins = [...]Builtin{
	{Name: "abs", Params: "x", Required: 1},
	{Name: "all", Params: "x", Required: 1},
	{Name: "any", Params: "x", Required: 1},
	{Name: "bool", Params: "x"},
	{Name: "chr", Params: "x", Required: 1},
	{Name: "dict", Params: "pairs", Named: true},
	{Name: "enumerate", Params: "x start", Required: 1},
	{Name: "float", Params: "x"},
	{Name: "int", Params: "x base"},
	{Name: "list", Params: "x"},
	{Name: "max", Params: "x", Required: 1, Variadic: true},
	{Name: "min", Params: "x", Required: 1, Variadic: true},
	{Name: "ord", Params: "x", Required: 1},
	{Name: "range", Params: "start stop step", Required: 1},
	{Name: "repr", Params: "x", Required: 1},
	{Name: "reversed", Params: "x", Required: 1},
	{Name: "round", Params: "x ndigits", Required: 1},
	{Name: "sorted", Params: "x key reverse", Required: 1}, // here key is None or a list of the keys
	{Name: "str", Params: "x", Required: 1},
	{Name: "sum", Params: "x start", Required: 1},
	{Name: "tuple", Params: "x"},
	{Name: "type", Params: "x", Required: 1},
	{Name: "zip", Variadic: true},
	{Name: "json.decode", Params: "x", Required: 1},
	{Name: "json.encode", Params: "x indent", Required: 1},

	{Name: "context", Runtime: true},
	{Name: "opaque", Params: "x", Required: 1, Runtime: true},
	{Name: "parallel", Params: "fns limit", Required: 2, Runtime: true},
	{Name: "set_context", Params: "x", Required: 1, Runtime: true},
	{Name: "throw", Params: "x", Required: 1, Runtime: true},
	{Name: "unwrap", Params: "x", Required: 1, Runtime: true},

	{Name: "append", Params: "x", Required: 1, Method: true},
	{Name: "capitalize", Method: true},
	{Name: "clear", Method: true},
	{Name: "count", Params: "sub start end", Required: 1, Method: true},
	{Name: "elems", Method: true},
	{Name: "endswith", Params: "suffix start end", Required: 1, Method: true},
	{Name: "extend", Params: "x", Required: 1, Method: true},
	{Name: "find", Params: "sub start end", Required: 1, Method: true},
	{Name: "format", Variadic: true, Named: true, Method: true},
	{Name: "get", Params: "key default", Required: 1, Method: true},
	{Name: "index", Params: "x start end", Required: 1, Method: true},
	{Name: "insert", Params: "index x", Required: 2, Method: true},
	{Name: "isalnum", Method: true},
	{Name: "isalpha", Method: true},
	{Name: "isdigit", Method: true},
	{Name: "islower", Method: true},
	{Name: "isspace", Method: true},
	{Name: "isupper", Method: true},
	{Name: "items", Method: true},
	{Name: "join", Params: "x", Required: 1, Method: true},
	{Name: "keys", Method: true},
	{Name: "lower", Method: true},
	{Name: "lstrip", Params: "chars", Method: true},
	{Name: "partition", Params: "sep", Required: 1, Method: true},
	{Name: "pop", Params: "key default", Method: true},
	{Name: "remove", Params: "x", Required: 1, Method: true},
	{Name: "removeprefix", Params: "prefix", Required: 1, Method: true},
	{Name: "removesuffix", Params: "suffix", Required: 1, Method: true},
	{Name: "replace", Params: "old new count", Required: 2, Method: true},
	{Name: "rfind", Params: "sub start end", Required: 1, Method: true},
	{Name: "rindex", Params: "sub start end", Required: 1, Method: true},
	{Name: "rpartition", Params: "sep", Required: 1, Method: true},
	{Name: "rsplit", Params: "sep maxsplit", Method: true},
	{Name: "rstrip", Params: "chars", Method: true},
	{Name: "setdefault", Params: "key default", Required: 1, Method: true},
	{Name: "split", Params: "sep maxsplit", Method: true},
	{Name: "splitlines", Params: "keepends", Method: true},
	{Name: "startswith", Params: "prefix start end", Required: 1, Method: true},
	{Name: "strip", Params: "chars", Method: true},
	{Name: "title", Method: true},
	{Name: "update", Params: "pairs", Named: true, Method: true},
	{Name: "upper", Method: true},
	{Name: "values", Method: true},
}
