package needs

import (
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// pythonStandard lists the standard library's modules, of any Python 3.
const pythonStandard = "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb " +
	"binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys " +
	"compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses " +
	"datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp " +
	"fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib " +
	"heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 " +
	"linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing " +
	"netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools " +
	"pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pyexpat " +
	"queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil " +
	"signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat " +
	"statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib " +
	"tempfile termios test textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty " +
	"turtle types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound " +
	"wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo"

// A source is what one Python or JavaScript file asks for.
type source struct {
	sure  []string // modules without which it stops at its start
	maybe []string // modules imported on some path only
	// searchesElsewhere is true if it changes where modules are found.
	searchesElsewhere bool
	variables         []string
	stated            []string // PEP 723's dependencies
	runtime           string   // PEP 723's requires-python
	unread            error    // why a PEP 723 block was of no use
}

// settle leaves each of the source's modules in its lists once, up to the limits.
func (s *source) settle() *source {
	for _, list := range []*[]string{&s.sure, &s.maybe} {
		seen := map[string]bool{}
		*list = slices.DeleteFunc(*list, func(module string) bool {
			if seen[module] || len(module) > maxName || len(seen) == maxNeeds {
				return true
			}
			seen[module] = true
			return false
		})
	}
	return s
}

func (b *bundle) source(name string) *source {
	if b.sources[name] == nil {
		if text := b.text(name); isJavaScript(name, b.files[name]) {
			b.sources[name] = scanJavaScript(text)
		} else {
			b.sources[name] = scanPython(text)
		}
	}
	return b.sources[name]
}

var requiredVariable = vocab.Pattern(`^\w+\s*=\s*os\.environ\[["'](\w+)["']\]$`)

func scanPython(text string) *source {
	src := &source{searchesElsewhere: strings.Contains(text, "sys.path")}
	src.stated, src.runtime, src.unread = inlineMetadata(text)
	var tried []string // imported by the try statement that is being read
	inTry, inHandler := false, false
	for _, line := range logicalLines(text) {
		code := strings.TrimSpace(line)
		top := line[0] != ' ' && line[0] != '\t'
		if top {
			inHandler = (inTry || inHandler) && strings.HasPrefix(code, "except")
			if inTry = code == "try:"; inTry {
				tried = nil
			}
		}
		modules := importsOf(code)
		switch {
		case top:
			src.sure = append(src.sure, modules...)
			if m := requiredVariable().FindStringSubmatch(code); m != nil && len(src.variables) < maxVariables {
				src.variables = append(src.variables, m[1])
			}
		case inTry:
			tried = append(tried, modules...)
		case inHandler && (len(modules) > 0 || strings.HasPrefix(code, "if ") || strings.Contains(code, "subprocess")):
			tried = nil // it has another way
		case inHandler && (strings.HasPrefix(code, "sys.exit(") && code != "sys.exit(0)" || strings.HasPrefix(code, "raise")):
			src.sure, tried = append(src.sure, tried...), nil // it only explains the failure
		}
		src.maybe = append(src.maybe, modules...)
	}
	// A variable that is named again may be given a value first.
	src.variables = slices.DeleteFunc(src.variables, func(name string) bool {
		return strings.Contains(text, "dotenv") || strings.Count(text, name+`"`)+strings.Count(text, name+"'") != 1
	})
	return src.settle()
}

// logicalLines returns the lines of code, with continuations joined, and
// without comments or the content of triple-quoted strings.
func logicalLines(text string) []string {
	var lines []string
	var line []byte
	depth := 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == '\n' && depth == 0:
			if trimmed := strings.TrimRight(string(line), " \t\r"); trimmed != "" {
				lines = append(lines, trimmed)
			}
			line = line[:0]
		case text[i] == '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		case text[i] == '\\':
			for i+1 < len(text) && (text[i+1] == '\r' || text[i+1] == '\n') {
				i++
			}
		case text[i] == '"' || text[i] == '\'':
			quote := text[i : i+1]
			if strings.HasPrefix(text[i:], quote+quote+quote) {
				quote = text[i : i+3]
			}
			end := stringEnd(text, i+len(quote), quote, len(quote) == 3)
			if len(quote) == 1 {
				line = append(line, text[i:end]...)
			}
			i = end - 1
		default:
			if strings.IndexByte("([{", text[i]) >= 0 {
				depth++
			} else if strings.IndexByte(")]}", text[i]) >= 0 {
				depth = max(depth-1, 0)
			}
			line = append(line, text[i])
		}
	}
	return lines
}

// stringEnd returns the offset after a string whose content starts at i.
func stringEnd(text string, i int, quote string, multiline bool) int {
	for ; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && !multiline:
			return i
		}
	}
	return len(text)
}

// importsOf returns the dotted names that a line imports. "from a import b" gives a.b.
func importsOf(line string) (modules []string) {
	for code := range strings.SplitSeq(line, ";") {
		if code = strings.TrimSpace(code); !strings.HasPrefix(code, "import ") && !strings.HasPrefix(code, "from ") {
			break
		}
		from, names, _ := strings.Cut(" "+code, " import")
		if from = strings.TrimSpace(strings.TrimPrefix(from, " from")); from != "" && !strings.HasSuffix(from, ".") {
			from += "."
		}
		for name := range strings.SplitSeq(strings.Trim(names, " ()"), ",") {
			if fields := strings.Fields(name); len(fields) > 0 && len(from) <= maxName && len(modules) < maxNeeds {
				modules = append(modules, from+fields[0])
			}
		}
	}
	return modules
}

// inlineMetadata reads a PEP 723 block.
func inlineMetadata(text string) (dependencies []string, runtime string, err error) {
	_, rest, ok := strings.Cut(text, "# /// script")
	if !ok {
		return nil, "", nil
	}
	block, _, _ := strings.Cut(rest, "\n# ///")
	var metadata struct {
		Dependencies   []string
		RequiresPython string `toml:"requires-python"`
	}
	if err := decodeTOML(strings.ReplaceAll(block+"\n", "\n#", "\n"), &metadata); err != nil {
		return nil, "", err
	}
	runtime = strings.ReplaceAll(metadata.RequiresPython, " ", "")
	if _, known := library.Satisfies("3", runtime); !known || strings.IndexAny(runtime, "<>=!~") != 0 {
		runtime = ""
	}
	return metadata.Dependencies, runtime, nil
}

// localFiles returns the bundled files that importing a module from dir runs.
func (b *bundle) localFiles(module, dir string) []string {
	relative := strings.TrimLeft(module, ".")
	bases := []string{dir, path.Dir(dir), "."}
	if dots := len(module) - len(relative); dots > 0 {
		bases = []string{path.Join(dir, strings.Repeat("../", dots-1))}
	}
	for _, base := range bases {
		var files []string
		for part := range strings.SplitSeq(relative, ".") {
			base = path.Join(base, part)
			for _, name := range []string{base + ".py", base + "/__init__.py"} {
				if _, ok := b.files[name]; ok {
					files = append(files, name)
				}
			}
		}
		if len(files) > 0 {
			return files
		}
	}
	return nil
}

// distribution returns the library that provides a module, or "" for one that
// is standard or bundled. known is false for a guess from the module's name.
func (b *bundle) distribution(module string) (name string, known bool) {
	top, _, _ := strings.Cut(module, ".")
	if top == "" || top[0] == '_' || vocab.Among(top, pythonStandard) || b.modules[top] {
		return "", false
	}
	providers, known := library.Providers(module)
	if len(providers) == 0 {
		return "", false
	}
	first := len(b.stated)
	for _, name := range append(providers, "python-"+providers[0], "py"+providers[0]) {
		if i, ok := b.python[name]; ok {
			first = min(first, i)
		}
	}
	if first < len(b.stated) {
		return b.stated[first].Name, true
	}
	return providers[0], known
}

// pythonNeeds returns what a source in dir is sure to need, with the bundled modules that it imports.
func (b *bundle) pythonNeeds(root *source, dir string) ir.Needs {
	var needs ir.Needs
	seen := map[*source]bool{}
	elsewhere := false
	var visit func(src *source, dir string)
	visit = func(src *source, dir string) {
		if seen[src] || len(seen) == maxNeeds {
			return
		}
		seen[src], elsewhere = true, elsewhere || src.searchesElsewhere
		merge(&needs, ir.Needs{Env: src.variables})
		for _, module := range src.sure {
			for _, name := range b.localFiles(module, dir) {
				visit(b.source(name), path.Dir(name))
			}
			if name, known := b.distribution(module); name != "" && (known || !elsewhere && len(root.stated) == 0) {
				merge(&needs, ir.Needs{Python: []string{name}})
			}
		}
	}
	visit(root, dir)
	// What a script states of itself takes the place of what its imports suggest.
	for _, text := range root.stated[:min(len(root.stated), maxNeeds)] {
		if r, ok := library.Parse(library.Python, text); ok {
			needs.Python = slices.DeleteFunc(needs.Python, func(name string) bool { return library.Module(name) == library.Module(r.Name) })
			needs.Python = append(needs.Python, r.String())
		}
	}
	return needs
}
