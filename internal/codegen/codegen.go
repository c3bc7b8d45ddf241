// Package codegen compiles the machine's source language to bytecode.
//
// The language is a dialect of Starlark, parsed and resolved by starlark-go.
// docs/expressions.md describes its expressions. Its statements are def, return,
// if, for, while, break, continue, pass and assignment. A program is a file that
// defines main(input). Besides the built-ins in [bytecode.Builtins] it may call:
//
//	host("svm:fs.read", value)  submit value through an import and wait for the reply
//	catch(fn)                   (fn(), None), or (None, what it threw)
package codegen

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/ir"
)

//go:embed prelude.star
var preludeSource string

// programFile is the file name in errors about the source given to Compile.
const programFile = "program"

// Library is compiled source whose globals programs can use. It is safe for
// concurrent use.
type Library struct {
	universe *universe
	module   *module
}

// NewLibrary compiles sources, keyed by file name. The files share one set of
// globals, which are initialised in the order of the files' names.
func NewLibrary(sources map[string]string) (*Library, error) {
	u := newUniverse()
	prelude, err := compileModule(u, nil, map[string]string{"prelude.star": preludeSource + u.wrapperSource()})
	if err != nil {
		return nil, err
	}
	u.adoptPrelude(prelude)
	m, err := compileModule(u, nil, sources)
	if err != nil {
		return nil, err
	}
	return &Library{u, m}, nil
}

// Compile compiles a program and links it with the library. It keeps only the
// functions and globals that main can reach, so the result's imports are exact.
// A program's global hides the library's of that name from the program alone.
// The error is an [*ir.Error].
func (l *Library) Compile(source string) (*bytecode.Code, error) {
	m, err := compileModule(l.universe, l.module, map[string]string{programFile: source})
	if err != nil {
		return nil, err
	}
	main := m.byName["main"]
	if main == nil {
		return nil, ir.Errorf(ir.EPlan, "the program does not define main(input)")
	}
	return link(main, l.module, m)
}

// module is a compiled set of files.
type module struct {
	universe *universe
	library  *module   // nil for the library itself
	globals  []*global // by the resolver's index
	byName   map[string]*global
	// setup has a function for each top-level statement that must be run.
	setup []*function
}

// global is a top-level name. Most are functions or literals, which need
// neither a variable nor any work at start-up.
type global struct {
	name  string
	value *reference // what it always stands for, or else
	setBy *function  // the setup function that assigns it
}

func compileModule(u *universe, library *module, sources map[string]string) (m *module, err error) {
	file := &syntax.File{Options: &syntax.FileOptions{While: true, Recursion: true}}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		parsed, err := file.Options.Parse(name, sources[name], 0)
		if err != nil {
			return nil, sourceError(err)
		}
		file.Stmts = append(file.Stmts, parsed.Stmts...)
	}
	inLibrary := func(name string) bool { return library != nil && library.byName[name] != nil }
	if err := resolve.File(file, inLibrary, u.has); err != nil {
		return nil, sourceError(err)
	}

	defer func() {
		switch r := recover().(type) {
		case nil:
		case *ir.Error:
			m, err = nil, r
		default:
			panic(r)
		}
	}()
	m = &module{universe: u, library: library, byName: map[string]*global{}}
	m.compile(file)
	return m, nil
}

func (m *module) compile(file *syntax.File) {
	resolved := file.Module.(*resolve.Module)
	for _, binding := range resolved.Globals {
		g := &global{name: binding.First.Name}
		m.globals = append(m.globals, g)
		m.byName[g.name] = g
	}
	for _, stmt := range file.Stmts {
		if m.defineConstant(stmt) {
			continue
		}
		c := newFuncCompiler(m, "<globals>", resolved.Locals, nil, stmt)
		c.stmt(stmt)
		m.setup = append(m.setup, c.finish())
	}
}

// defineConstant handles a top-level statement if there is nothing in it to run.
func (m *module) defineConstant(stmt syntax.Stmt) bool {
	switch stmt := stmt.(type) {
	case *syntax.DefStmt:
		if def := stmt.Function.(*resolve.Function); len(defaultsOf(def)) == 0 {
			m.byName[def.Name].value = &reference{function: m.compileFunction(def, stmt)}
			return true
		}
	case *syntax.AssignStmt:
		name, isName := stmt.LHS.(*syntax.Ident)
		if k, ok := literal(stmt.RHS); ok && isName && stmt.Op == syntax.EQ {
			m.byName[name.Name].value = &reference{constant: k}
			return true
		}
	case *syntax.ExprStmt:
		_, isDoc := literal(stmt.X)
		return isDoc
	}
	return false
}

func position(pos syntax.Position) ir.Pos {
	return ir.Pos{File: pos.Filename(), Line: int(pos.Line), Col: int(pos.Col)}
}

func sourceError(err error) error {
	var parseErr syntax.Error
	if errors.As(err, &parseErr) {
		return ir.Errorf(ir.EPlan, "%s", parseErr.Msg).At(position(parseErr.Pos))
	}
	var list resolve.ErrorList
	if errors.As(err, &list) {
		return ir.Errorf(ir.EPlan, "%s", list[0].Msg).At(position(list[0].Pos))
	}
	return ir.AsError(err, ir.EPlan)
}

// reject stops the compilation. compileModule recovers the error.
func reject(at syntax.Node, format string, args ...any) {
	panic(ir.Errorf(ir.EPlan, format, args...).At(position(syntax.Start(at))))
}

// builtin is an entry of bytecode.Builtins, or one that the compiler adds.
type builtin struct {
	bytecode.Builtin
	id     int
	params []string
}

// universe holds the names that need no definition.
type universe struct {
	functions, methods map[string]*builtin
	prelude            *module
}

func newUniverse() *universe {
	u := &universe{functions: map[string]*builtin{}, methods: map[string]*builtin{}}
	all := slices.Concat(bytecode.Builtins(), []bytecode.Builtin{
		{Name: "len", Params: "x", Required: 1},
		{Name: "catch", Params: "fn", Required: 1},
		{Name: "host", Params: "name value", Required: 2},
	})
	for id, b := range all {
		table := u.functions
		if b.Method {
			table = u.methods
		}
		table[b.Name] = &builtin{b, id, strings.Fields(b.Params)}
	}
	// The prelude alone may reach the machine's sorted, which takes ready keys.
	sort := *u.functions["sorted"]
	sort.Name = "_sort"
	u.functions[sort.Name] = &sort
	return u
}

func (u *universe) has(name string) bool {
	return u.functions[name] != nil || name == "None" || name == "True" || name == "False" || name == "json"
}

// wrapperSource defines a function for each built-in, to stand for it where it
// is used as a value, as in key=len.
func (u *universe) wrapperSource() string {
	var source strings.Builder
	for _, name := range slices.Sorted(maps.Keys(u.functions)) {
		if b := u.functions[name]; name != "host" {
			params := strings.Join(b.params[:min(max(b.Required, 1), len(b.params))], ", ")
			fmt.Fprintf(&source, "def %s(%s): return %s(%[2]s)\n", wrapperName(name), params, name)
		}
	}
	return source.String()
}

func wrapperName(builtin string) string { return "_wrap_" + strings.ReplaceAll(builtin, ".", "_") }

func (u *universe) adoptPrelude(prelude *module) {
	u.prelude = prelude
	delete(u.functions, "_sort")
	for name := range u.functions {
		if wrapper := prelude.byName[wrapperName(name)]; wrapper != nil {
			wrapper.value.function.Name = name
		}
	}
}
