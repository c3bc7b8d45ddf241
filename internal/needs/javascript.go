package needs

import (
	"path"
	"strings"

	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

const nodeStandard = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns " +
	"domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl " +
	"stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib bun"

func isJavaScript(name string, data []byte) bool {
	return vocab.Among(path.Ext(name), ".js .mjs .cjs .ts .mts") || path.Ext(name) == "" && shebang(data) == "node"
}

// importing matches the code that comes directly before a module's name.
var importing = vocab.Pattern(`(?:^|[^\w$.])(?:from|import|(?:require|import)\s*\()\s*$`)

// scanJavaScript finds imports. One is sure if it stands outside all braces, in
// a statement that starts its line and has no condition.
func scanJavaScript(text string) *source {
	src := &source{searchesElsewhere: strings.Contains(text, "module.paths") || strings.Contains(text, "createRequire") || strings.Contains(text, "npm install") && strings.Contains(text, "child_process")}
	depth, lineStart := 0, 0
	for i := 0; i < len(text); i++ {
		skipTo := func(end string) {
			if n := strings.Index(text[i+2:], end); n >= 0 {
				i += n + len(end)
			} else {
				i = len(text)
			}
		}
		switch c := text[i]; {
		case c == '\n':
			lineStart = i + 1
		case c == '\\':
			i++
		case strings.HasPrefix(text[i:], "//"):
			skipTo("\n")
		case strings.HasPrefix(text[i:], "/*"):
			skipTo("*/")
			i++
		case c == '{':
			depth++
		case c == '}':
			depth = max(depth-1, 0)
		case c == '`':
			i = stringEnd(text, i+1, "`", true) - 1
		case c == '"' || c == '\'':
			end := stringEnd(text, i+1, text[i:i+1], false)
			before := text[max(lineStart, i-200):i]
			if tail := before[max(len(before)-16, 0):]; end > i+2 && (strings.Contains(tail, "from") || strings.Contains(tail, "import") || strings.Contains(tail, "require")) &&
				importing().MatchString(tail) && !strings.HasPrefix(before, "import type ") {
				module := text[i+1 : end-1]
				src.maybe = append(src.maybe, module)
				if first, _, _ := strings.Cut(before, " "); depth == 0 && (vocab.Among(first, "import export const let var }") || strings.HasPrefix(first, "require(")) &&
					!strings.ContainsAny(before, "?&|>") {
					src.sure = append(src.sure, module)
				}
			}
			i = end - 1
		}
	}
	return src.settle()
}

// packageOf returns the npm package that provides a module, or "".
func packageOf(module string) string {
	parts := strings.SplitN(module, "/", 3)
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	if r, ok := library.Parse(library.Node, name); !ok || r.Versions != "" || vocab.Among(name, nodeStandard) {
		return ""
	}
	return name
}

// nodeNeeds returns what a bundled script is sure to need, with the bundled modules that it imports.
func (b *bundle) nodeNeeds(name string) ir.Needs {
	var needs ir.Needs
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if _, ok := b.files[name]; !ok || seen[name] || len(seen) == maxNeeds || !isJavaScript(name, b.files[name]) || b.source(name).searchesElsewhere {
			return
		}
		seen[name] = true
		for _, module := range b.source(name).sure {
			if strings.HasPrefix(module, ".") {
				for _, suffix := range []string{"", ".js", "/index.js"} {
					visit(path.Join(path.Dir(name), module) + suffix)
				}
			} else if pkg := packageOf(module); pkg != "" {
				merge(&needs, ir.Needs{Node: []string{pkg}})
			}
		}
	}
	visit(name)
	return needs
}
