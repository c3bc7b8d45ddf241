package layout

import (
	"fmt"
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/promise"
)

// public are the packages that other programs may rely on.
var public = []string{"./hostcalls", "./ir", "./lower", "./vm"}

func TestExportedAPIOnlyGrows(t *testing.T) {
	var lines []string
	for _, p := range list(t, nil, append([]string{"-export", "-json=ImportPath,Export"}, public...)...) {
		open := func(string) (io.ReadCloser, error) { return os.Open(p.Export) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(p.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(object)...)
			}
		}
	}
	promise.Keep(t, "../../testdata/promised/api.txt", lines)
}

// describe gives a line for each thing about an object that a caller can depend on.
func describe(object types.Object) []string {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		// Strings are what stored runs and other hosts hold. Numbers are limits and versions, which may rise.
		if object.Val().Kind() == constant.String {
			return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
		}
		return []string{name + " const " + spell(object.Type())}
	case *types.Var:
		return []string{name + " var " + spell(object.Type())}
	case *types.TypeName:
		return describeType(name, object.Type())
	}
	return []string{name + " " + spell(object.Type())}
}

func describeType(name string, t types.Type) (lines []string) {
	switch under := t.Underlying().(type) {
	case *types.Interface:
		// One line has them all, since a new method breaks whoever implements it.
		var methods []string
		for method := range under.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
		return []string{name + " interface{" + strings.Join(methods, "; ") + "}"}
	case *types.Struct:
		lines = append(lines, name+" struct")
		for i, field := range slices.Collect(under.Fields()) {
			if field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, field.Name(), spell(field.Type()), under.Tag(i))))
			}
		}
	default:
		lines = append(lines, name+" type "+spell(under))
	}
	for receiver, t := range map[string]types.Type{"": t, " (pointer)": types.NewPointer(t)} {
		for method := range types.NewMethodSet(t).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s%s %s", name, method.Obj().Name(), receiver, spell(method.Type())))
			}
		}
	}
	return lines
}

// spell writes a type without the names of its parameters, which may change.
func spell(t types.Type) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range tuple.Variables() {
			variables = append(variables, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(variables...)
	}
	if f, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}
