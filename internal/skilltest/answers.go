package skilltest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/skilltest/casefile"
	"github.com/svm/svm/internal/skilltest/floor"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Who a journal says answered, where no model was asked.
const (
	byScript   = "scripted"
	byRecorded = "recorded:" // followed by the model's name
)

const recordingVersion = 1

// A recording is what a live model said in one case.
type recording struct {
	Version int        `json:"svm"`
	Answers []recorded `json:"answers"`
}

type recorded struct {
	Step     string          `json:"step"`
	Question string          `json:"question"` // a digest of the slot's text and turn
	By       string          `json:"by,omitempty"`
	Value    json.RawMessage `json:"value,omitempty"`
	Problem  string          `json:"problem,omitempty"`
	Split    bool            `json:"split,omitempty"`
}

func recordingName(c *casefile.Case) string { return path.Join(answersFolder, slug(c.Name)+".json") }

// recording returns a case's recorded answers, if it has any.
func (s *suite) recording(c *casefile.Case) ([]recorded, error) {
	data, err := readFile(s.root, recordingName(c), maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, s.unreadable(recordingName(c), err)
	}
	var r recording
	if json.Unmarshal(disk.Text(data), &r) != nil || r.Version != recordingVersion {
		return nil, ir.Errorf(ir.EUsage, "this is not a recording of format %d", recordingVersion).
			At(ir.Pos{File: filepath.Join(s.dir, recordingName(c))}).Hintf("record it again with --model and --record")
	}
	return r.Answers, nil
}

// A cast plays the model and the person in one case. A step gets the case's own
// answers first, and then the live model's or, without one, the recorded ones.
type cast struct {
	live vm.Model

	mu       sync.Mutex
	scripted map[string][]json.RawMessage
	replies  []json.RawMessage
	recorded []recorded // still to be played
	heard    []recorded // from the live model
	outdated []string   // steps that were played an answer to another question
	unclear  error      // of a reply that neither approves nor denies
}

// Fill implements [vm.Model].
func (c *cast) Fill(ctx context.Context, slot *vm.Slot) (*vm.Answer, error) {
	if answer, err := c.play(slot); c.live == nil || !errors.Is(err, vm.ErrCaller) {
		return answer, err
	}
	answer, err := c.live.Fill(ctx, slot)
	entry := recorded{Step: slot.Step, Question: question(slot), Split: errors.Is(err, vm.ErrSplit)}
	if err == nil {
		entry.By, entry.Problem, entry.Value = answer.By, answer.Problem, []byte(marked(slot, string(answer.Value)))
	}
	if err == nil || entry.Split {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.heard = append(c.heard, entry)
	}
	return answer, err
}

func (c *cast) play(slot *vm.Slot) (*vm.Answer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slot.Parts > 0 && len(c.scripted) > 0 {
		return nil, vm.ErrSplit // a case answers step by step, however the compiler merged them
	}
	if answers := c.scripted[slot.Step]; len(answers) > 0 {
		c.scripted[slot.Step] = answers[1:]
		return &vm.Answer{By: byScript, Value: asMove(slot, answers[0])}, nil
	}
	asked := question(slot)
	i := slices.IndexFunc(c.recorded, func(r recorded) bool { return r.Step == slot.Step && r.Question == asked })
	if i < 0 {
		if i = slices.IndexFunc(c.recorded, func(r recorded) bool { return r.Step == slot.Step }); i < 0 {
			return nil, vm.ErrCaller
		}
		c.outdated = append(c.outdated, slot.Step)
	}
	r := c.recorded[i]
	if c.recorded = slices.Delete(c.recorded, i, i+1); r.Split {
		return nil, vm.ErrSplit
	}
	value := strings.NewReplacer(workMark, quoted(slot.Cwd), skillMark, quoted(slot.SkillDir)).Replace(string(r.Value))
	return &vm.Answer{By: byRecorded + r.By, Value: []byte(value), Problem: r.Problem}, nil
}

// asMove lets an agent's answer be its bare result.
func asMove(slot *vm.Slot, value json.RawMessage) json.RawMessage {
	var move struct{ Calls, Result json.RawMessage }
	if slot.Kind != vm.KindAgent || json.Unmarshal(value, &move) == nil && (move.Calls != nil || move.Result != nil) {
		return value
	}
	return fmt.Appendf(nil, `{"result":%s}`, value)
}

// In a recording these stand for the folders that differ from run to run.
const (
	workMark  = "{{work}}"
	skillMark = "{{skill}}"
)

func marked(slot *vm.Slot, text string) string {
	return strings.NewReplacer(slot.Cwd, workMark, quoted(slot.Cwd), workMark, slot.SkillDir, skillMark, quoted(slot.SkillDir), skillMark).Replace(text)
}

// quoted returns text as it stands inside a JSON string.
func quoted(text string) string {
	data, _ := vm.Bytes(text).MarshalJSON() // never fails
	return string(data[1 : len(data)-1])
}

func question(slot *vm.Slot) string {
	return floor.Digest([]byte(marked(slot, fmt.Sprintf("%s\n%s\n%s\n%d", slot.Rules, slot.Prompt, slot.Schema, len(slot.Turns)))))[:shortDigest]
}

// decide gives the person's next reply.
func (c *cast) decide(request *vm.Request) *vm.Reply {
	if len(c.replies) == 0 {
		return nil
	}
	value := c.replies[0]
	c.replies = c.replies[1:]
	reply := &vm.Reply{Request: request.ID, Decision: vm.Approve, Answer: value}
	typed := len(request.Schema) > len("{}")
	switch word := strings.Trim(string(value), `"`); {
	case word == vm.Deny, !typed && vocab.Among(strings.ToLower(word), "deny no false"):
		reply.Decision, reply.Answer = vm.Deny, nil
	case typed:
	case vocab.Among(strings.ToLower(word), "approve yes true"):
		reply.Answer = nil
	default:
		c.unclear = ir.Errorf(ir.EUsage, "step %s asks for approval, and the reply is %.100s", request.Step, value).Hintf("write approve or deny")
		return nil
	}
	return reply
}

// notes says what the case's author may not have meant.
func (c *cast) notes() (notes []string) {
	for _, step := range slices.Sorted(maps.Keys(c.scripted)) {
		if left := len(c.scripted[step]); left > 0 {
			notes = append(notes, fmt.Sprintf("answers for %s that were not asked for: %d", step, left))
		}
	}
	if len(c.replies) > 0 {
		notes = append(notes, fmt.Sprintf("replies that were not asked for: %d", len(c.replies)))
	}
	if slices.Sort(c.outdated); c.outdated != nil {
		notes = append(notes, fmt.Sprintf("the prompt of %s has changed since its answer was recorded; --record renews it", strings.Join(slices.Compact(c.outdated), ", ")))
	}
	return notes
}

// save writes what the live model said, if it said anything.
func (c *cast) save(s *suite, of *casefile.Case) error {
	if c.heard == nil {
		return nil
	}
	slices.SortStableFunc(c.heard, func(a, b recorded) int { return cmp.Compare(a.Step, b.Step) })
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(recording{recordingVersion, c.heard}); err != nil {
		return err
	}
	return s.write(recordingName(of), data.Bytes())
}
