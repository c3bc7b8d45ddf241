package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/svm/svm/internal/checkpoint"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// past is what a journal says of the calls that a rollback covers.
type past struct {
	found        bool
	first        uint32
	changedFiles bool
	steps        map[uint32]string // by call
	effects      map[uint32]Effect // outward ones, as far as the calls' arguments tell
	performed    map[uint32]bool
}

func readPast(ctx context.Context, program *ir.Program, journal vm.Journal, to string) (*past, error) {
	p := &past{found: to == "", steps: map[uint32]string{}, effects: map[uint32]Effect{}, performed: map[uint32]bool{}}
	for event, err := range vm.Events(ctx, program, journal) {
		if err != nil {
			return nil, err
		}
		if !p.found && reaches(event, program.Manifest.Steps, to) {
			p.found, p.first = true, cmp.Or(event.Call, math.MaxUint32)
		}
		if !p.found || event.Call < p.first {
			continue
		}
		switch event.Kind {
		case vm.EntryBegin:
			p.steps[event.Call], p.performed[event.Call] = event.Step.ID, true
			if what := outwardEffect(event); what != "" {
				p.effects[event.Call] = Effect{Step: event.Step.ID, Kind: effectKind(event.Import), What: what}
			}
		case vm.EntryAgain:
			p.performed[event.Call] = true
		case vm.EntryHold, vm.EntryEnd:
			// A script may be refused part of the way; a request or a tool is refused whole.
			refused := event.Kind == vm.EntryHold || event.Error != nil && (vm.Blocks(event.Error.Code) || event.Error.Code == ir.EDenied)
			p.performed[event.Call] = !refused || event.Import == ir.ImportShell
		}
		p.changedFiles = p.changedFiles || slices.ContainsFunc(event.Notes, func(n vm.Note) bool { return n.Kind == effects.CheckpointNote })
	}
	return p, nil
}

// reaches reports whether an event is the first sign of a step: one of its own
// calls, or the next call after it.
func reaches(event vm.Event, steps []ir.StepInfo, to string) bool {
	if event.Kind != vm.EntryBegin && event.Kind != vm.EntryFinish {
		return false
	}
	if rest, ok := strings.CutPrefix(event.Key, to); ok && (rest == "" || strings.ContainsAny(rest[:1], ".[#")) {
		return true
	}
	return event.Step != nil && event.Step.ID == to || slices.ContainsFunc(event.Visits, func(v vm.Visit) bool {
		return v.Step >= 0 && v.Step < len(steps) && steps[v.Step].ID == to
	})
}

// outwardEffect says what a call does beyond this machine's files, if its arguments show that.
func outwardEffect(begin vm.Event) string {
	var args struct {
		vm.ShellArgs
		URL, Method, Server, Tool string
	}
	if !slices.Contains([]string{ir.ImportFetch, ir.ImportTool, ir.ImportShell}, begin.Import) || json.Unmarshal(begin.Args, &args) != nil {
		return ""
	}
	switch method := strings.ToUpper(args.Method); {
	case begin.Import == ir.ImportTool:
		return "a call to the tool " + args.Server + "." + args.Tool
	case method != "" && method != "GET" && method != "HEAD":
		return method + " " + args.URL
	}
	info, err := shell.Analyse(string(args.Script))
	if err != nil || !info.SendsData {
		return ""
	}
	var senders []string
	for _, command := range info.Commands {
		var words, quoted []string
		for _, word := range command {
			text := word.Text
			if !word.Literal && strings.Contains(text, shell.Reserved) {
				text = "…"
			}
			words, quoted = append(words, text), append(quoted, shell.Quote(text))
		}
		if alone, err := shell.Analyse(strings.Join(quoted, " ")); err == nil && alone.SendsData {
			senders = append(senders, fmt.Sprintf("%.200s", strings.Join(words, " ")))
		}
	}
	return "anything sent by " + cmp.Or(strings.Join(senders, "; "), "the script")
}

// outward lists what cannot be undone, in the order of the calls.
func (p *past) outward(remarks []checkpoint.Remark) []Effect {
	for call, effect := range p.effects {
		if p.performed[call] {
			remarks = append(slices.Clip(remarks), checkpoint.Remark{Call: call, Kind: effect.Kind, What: effect.What})
		}
	}
	slices.SortStableFunc(remarks, func(a, b checkpoint.Remark) int { return cmp.Compare(a.Call, b.Call) })
	effects := []Effect{}
	for _, remark := range remarks {
		effects = append(effects, Effect{Step: p.steps[remark.Call], Kind: remark.Kind, What: remark.What})
	}
	return slices.Compact(effects)
}
