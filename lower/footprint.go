package lower

import (
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// footprint is what a step, with all that it holds, can be proved to touch.
type footprint struct {
	barrier string   // why it overlaps with nothing, if so
	uses    []string // the names that it reads
	reads   []string // paths; anywhere stands for one that is not known
	writes  []string
	asks    bool // it sends something to a model or a server, and changes nothing by that
	sleeps  bool
	slow    bool // it is worth overlapping
	// varies is true if it is confined to paths that are only known at run time,
	// where the runtime keeps overlapping steps apart.
	varies bool
}

const anywhere = "\x00"

func (f *footprint) include(other footprint) {
	if f.barrier == "" {
		f.barrier = other.barrier
	}
	f.uses, f.reads, f.writes = append(f.uses, other.uses...), append(f.reads, other.reads...), append(f.writes, other.writes...)
	f.asks, f.sleeps, f.slow, f.varies = f.asks || other.asks, f.sleeps || other.sleeps, f.slow || other.slow, f.varies || other.varies
}

// harmless reports whether nobody could tell that the step ran.
func (f footprint) harmless() bool {
	return f.barrier == "" && !f.asks && !f.varies && len(f.writes) == 0
}

// clash returns a path that one of two steps writes and the other touches.
func (f footprint) clash(other footprint) (string, bool) {
	for _, pair := range [][2]footprint{{f, other}, {other, f}} {
		for _, written := range pair[0].writes {
			overlaps := func(p string) bool { return mayOverlap(written, p) }
			if slices.ContainsFunc(pair[1].reads, overlaps) || slices.ContainsFunc(pair[1].writes, overlaps) {
				return strings.Replace(written, anywhere, "any file", 1), true
			}
		}
	}
	return "", false
}

// mayOverlap compares paths by their spelling, without case. Only two that both
// lie in the working folder can be told apart.
func mayOverlap(a, b string) bool {
	local := func(p string) bool {
		return p != anywhere && p != "." && !strings.ContainsAny(p[:1], "/~") && !strings.HasPrefix(p, "..")
	}
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return !local(a[:len(a)-1]) || !local(b[:len(b)-1]) || strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func literalPath(template plantree.Text) string {
	if literals, _, _ := template.Split(); len(literals) == 1 {
		return path.Clean(literals[0])
	}
	return anywhere
}

// footprint works out a step's footprint, once.
func (u *unit) footprint(step *plantree.Step) footprint {
	if f, ok := u.footprints[step]; ok {
		return f
	}
	f := u.ownFootprint(step)
	exprs := append(operands(step), step.If, step.Value)
	if step.Kind == ir.Until {
		exprs = append(exprs, step.Main)
	}
	for _, expr := range append(exprs, holes(capTemplates(step)...)...) {
		if expr.Src != "" {
			f.uses = append(f.uses, check.Names(expr.Src)...)
		}
	}
	for _, inner := range slices.Concat(step.Steps, step.Verify, step.Fallback) {
		f.include(u.footprint(inner))
	}
	if len(step.Caps) > 0 && (f.barrier == "" || f.barrier == unknownEffects) {
		f = declared(step, f)
	}
	if step.OnError == plantree.OnErrorAsk {
		f.barrier = "may ask a person"
	}
	u.footprints[step] = f
	return f
}

// unknownEffects is the one barrier that narrower grants lift.
const unknownEffects = "may change anything that the run is granted; narrow that with caps"

func (u *unit) ownFootprint(step *plantree.Step) footprint {
	switch step.Kind {
	case ir.Run:
		return u.scriptFootprint(step)
	case ir.Read:
		return footprint{reads: []string{literalPath(step.Main)}}
	case ir.Write:
		return footprint{writes: []string{literalPath(step.Main)}}
	case ir.Fetch:
		if m := method(step); m != "GET" && m != "HEAD" {
			return footprint{barrier: unknownEffects, slow: true}
		}
		return footprint{asks: true, slow: true}
	case ir.Ask:
		return footprint{asks: true, slow: true}
	case ir.Agent, ir.Tool, ir.Call:
		return footprint{barrier: unknownEffects, slow: true}
	case ir.Confirm:
		return footprint{barrier: "asks a person"}
	case ir.Return:
		return footprint{barrier: "may end the run"}
	case ir.Until:
		return footprint{sleeps: true} // it polls, so what follows may be waiting for it
	}
	return footprint{}
}

func (u *unit) scriptFootprint(step *plantree.Step) footprint {
	f := footprint{slow: true}
	script, places, err := shell.BindText(step.Main)
	if err != nil {
		return footprint{barrier: "does not parse"}
	}
	info, err := shell.Analyse(script)
	options := false // a value could be one that makes a command write
	for i, hole := range holes(step.Main) {
		options = options || places[i].StartsWord && u.info.Dash(hole, step)
	}
	switch {
	case step.Background:
		f.barrier = "starts a service"
	case err != nil || info.ChangesState:
		f.barrier = "leaves variables, functions or a folder for later scripts"
	case !step.Pure && (!info.ReadOnly || options):
		f.barrier = unknownEffects
	default:
		f.reads = []string{anywhere}
	}
	f.sleeps = err == nil && slices.Contains(info.Programs, "sleep")
	return f
}

func capTemplates(step *plantree.Step) []plantree.Text {
	var templates []plantree.Text
	for _, c := range step.Caps {
		templates = append(templates, plantree.Text{Src: c, Pos: step.Pos})
	}
	return templates
}

// declared returns the footprint of a step that is held to its own grants.
func declared(step *plantree.Step, proved footprint) footprint {
	if proved.barrier == "" && !slices.Contains(proved.writes, anywhere) {
		return proved
	}
	f := footprint{uses: proved.uses, sleeps: proved.sleeps, slow: proved.slow, asks: true}
	for _, template := range capTemplates(step) {
		kind, scope, _ := strings.Cut(template.Src, ":")
		scope, readOnly := strings.CutSuffix(scope, ":ro")
		switch where := literalPath(plantree.Text{Src: scope}); {
		case kind == "net" || kind == "mcp":
			f.varies = true // only the author can say that such effects commute
		case kind != "fs":
		case where == anywhere:
			f.varies = true
		case readOnly:
			f.reads = append(f.reads, where)
		default:
			f.writes = append(f.writes, where)
		}
	}
	return f
}
