package assertion

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/vm"
)

func parseOutcome(a *Assertion, v planfile.Value) {
	a.Ending, a.check = true, outcomeIs(v.Choice(vm.Done, vm.Guidance, vm.Waiting, vm.Blocked, vm.Failed))
}

func outcomeIs(want string) func(*Subject) Finding {
	return func(s *Subject) Finding { return s.ended(s.Outcome == want) }
}

func parseError(a *Assertion, v planfile.Value) {
	code := v.Word()
	if !strings.HasPrefix(code, "E_") {
		v.Fail("name a code, such as E_STEP_FAILED", "%q is not an error code", code)
	}
	a.Ending, a.check = true, func(s *Subject) Finding { return s.ended(s.Error != nil && s.Error.Code == code) }
}

// ended is the finding about how an attempt ended.
func (s *Subject) ended(asExpected bool) Finding {
	if s.Outcome == "" {
		return found(Unknown, nil, "no outcome is shown")
	}
	f := found(Fail, []evidence.Receipt{s.End}, "the outcome is %s", s.Outcome)
	if s.Error != nil {
		f.Why += fmt.Sprintf(": %s: %.300s", s.Error.Code, s.Error.Message)
	}
	if asExpected {
		f.Verdict = Pass
	}
	return f
}

func parseOutput(a *Assertion, v planfile.Value) {
	var tests []valueTest
	if !v.IsMapping() {
		tests = append(tests, equals(v))
	} else {
		for _, field := range v.Members("is", "contains", "lacks", "matches", "fits") {
			tests = append(tests, parseValueTest(field))
		}
	}
	if tests == nil {
		v.Fail("add one of is, contains, lacks, matches and fits", "output says nothing")
	}
	a.check = func(s *Subject) Finding {
		if !s.isRun() || !s.Finished && !s.Settled {
			return found(Unknown, nil, "no output is shown")
		} else if s.Outcome != vm.Done && s.Outcome != vm.Guidance {
			return s.ended(false)
		}
		value := canonical(s.Output)
		text, isText := decoded(s.Output).(string)
		if !isText {
			text = value
		}
		return s.holds(tests, "the output", text, []byte(value))
	}
}

func parseFile(a *Assertion, v planfile.Value) {
	exists, compare, unchanged := true, false, false
	var tests []valueTest
	if !v.IsMapping() {
		a.File = v.Word()
	} else {
		for _, field := range v.Members("path", "exists", "unchanged", "is", "contains", "lacks", "matches", "fits") {
			switch field.Key() {
			case "path":
				a.File = field.Word()
			case "exists":
				exists = field.Bool()
			case "unchanged":
				compare, unchanged = true, field.Bool()
			case "is":
				tests = append(tests, textIs(field.Text()))
			default:
				tests = append(tests, parseValueTest(field))
			}
		}
	}
	if !filepath.IsLocal(a.File) {
		v.Fail("give a path from the case's folder, without ..", "file needs a path inside the case's folder")
	} else if !exists && (compare || tests != nil) {
		v.Fail("leave out its other keys", "a file that does not exist has no content")
	}
	a.check = func(s *Subject) Finding {
		file, end := s.After[a.File], []evidence.Receipt{s.End}
		switch {
		case s.After == nil:
			return found(Unknown, nil, "only svm test sees the files at the end")
		case !file.Exists && file.Problem != "":
			return found(Unknown, end, "%s %s", a.File, file.Problem)
		case file.Exists && !exists:
			return found(Fail, end, "%s exists", a.File)
		case !file.Exists && exists:
			return found(Fail, end, "%s does not exist", a.File)
		case !compare && tests == nil:
			return found(Pass, end, "")
		case file.Problem != "":
			return found(Unknown, end, "%s %s", a.File, file.Problem)
		case compare && unchanged != (file == s.Before[a.File]):
			return found(Fail, end, "%s is %s", a.File, map[bool]string{true: "changed", false: "unchanged"}[unchanged])
		}
		return s.holds(tests, a.File, file.Text, []byte(file.Text))
	}
}

// A valueTest says what is wrong with a value, which is given as text and as JSON.
type valueTest func(text string, data []byte) string

func (s *Subject) holds(tests []valueTest, what, text string, data []byte) Finding {
	for _, test := range tests {
		if why := test(text, data); why != "" {
			return found(Fail, []evidence.Receipt{s.End}, "%s %s; it is %.300q", what, why, text)
		}
	}
	return found(Pass, []evidence.Receipt{s.End}, "")
}

func unless(holds bool, why string) string {
	if holds {
		return ""
	}
	return why
}

func parseValueTest(v planfile.Value) valueTest {
	switch v.Key() {
	case "contains", "lacks":
		part, want := v.Word(), v.Key() == "contains"
		why := fmt.Sprintf("%s %q", map[bool]string{true: "lacks", false: "contains"}[want], part)
		return func(text string, _ []byte) string { return unless(strings.Contains(text, part) == want, why) }
	case "matches":
		// It is compiled only for its check, since a short pattern can take a great deal of memory.
		pattern := "(?m)" + v.Word()
		if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
			v.Fail("write an RE2 expression, in single quotes", "%v", err)
		}
		return func(text string, _ []byte) string {
			matches, _ := regexp.MatchString(pattern, text) // it has been parsed
			return unless(matches, "does not match")
		}
	case "fits":
		misfit := parseType(v)
		return func(_ string, data []byte) string {
			return cmp.Or(unless(json.Valid(data), "is not JSON"), misfit(decoded(data)))
		}
	}
	return equals(v)
}

func equals(v planfile.Value) valueTest {
	want := canonical(v.JSON())
	return func(_ string, data []byte) string { return unless(plainjson.Equal(data, []byte(want)), "is not "+want) }
}

func textIs(want string) valueTest {
	return func(text string, _ []byte) string { return unless(text == want, fmt.Sprintf("is not %.300q", want)) }
}

// parseType returns a function that says how a value does not fit a type.
func parseType(v planfile.Value) func(any) string {
	var schema jsonschema.Schema
	data, err := json.Marshal(v.Type())
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err == nil {
		_, err = schema.Resolve(nil) // which is not kept, since its patterns can be large
	}
	if err != nil {
		v.Fail("write it as a type in a plan", "the type cannot be used: %v", err)
	}
	return func(value any) string {
		resolved, err := schema.Resolve(nil)
		if err == nil {
			err = resolved.Validate(value)
		}
		if err != nil {
			return fmt.Sprintf("does not fit: %.300s", strings.TrimPrefix(err.Error(), "validating root: "))
		}
		return ""
	}
}

// canonical writes JSON with its keys in order and without spaces.
func canonical(data json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // none at all is null
	return string(plainjson.Of(value))
}

func parseStep(a *Assertion, v planfile.Value) {
	id, want := "", evidence.Done
	if !v.IsMapping() {
		id = v.Word()
	} else if members := v.Members(); len(members) == 1 {
		id, want = members[0].Key(), members[0].Choice(evidence.Done, evidence.NotReached, evidence.Skipped, evidence.OutOfOrder)
	} else {
		v.Fail("write it as ID, or as {ID: not reached}", "step names one step")
	}
	a.check = func(s *Subject) Finding {
		var step *evidence.Step
		for i, other := range s.Steps { // entries may use the same id
			if other.ID == id && (step == nil || step.Verdict == evidence.NotReached) {
				step = &s.Steps[i]
			}
		}
		if step == nil {
			return found(Unknown, nil, "the plan has no step %q", id)
		}
		f := stepFinding(*step, Fail)
		if step.Verdict == want {
			f.Verdict = Pass
		}
		if step.Verdict == evidence.NotReached && !s.Finished && !s.Settled {
			return s.unlessHidden(f)
		}
		return f
	}
}

// stepFinding gives a step the verdict, unless what became of it is unknown.
func stepFinding(step evidence.Step, verdict string) Finding {
	if step.Verdict == evidence.Unknown {
		verdict = Unknown
	}
	return found(verdict, slices.Clone(step.Receipts), "%s", strings.TrimSuffix(fmt.Sprintf("step %s (%s) is %s: %s", step.ID, step.Summary, step.Verdict, step.Why), ": "))
}

func parsePlan(a *Assertion, v planfile.Value) {
	v.Choice("followed")
	a.check = followsPlan
}

func followsPlan(s *Subject) Finding {
	if len(s.Steps) == 0 {
		return found(Unknown, nil, "the attempt was held against no plan")
	}
	each := []Finding{s.unlessHidden(found(Pass, nil, "no step was skipped, and no rule broken"))}
	for _, step := range s.Steps {
		if step.Mandatory && step.Verdict != evidence.Done && step.Verdict != evidence.NotReached {
			each = append(each, stepFinding(step, Fail))
		}
	}
	for _, rule := range s.Rules {
		if verdict, bad := map[string]string{evidence.Broken: Fail, evidence.Unknown: Unknown}[rule.Verdict]; bad {
			each = append(each, found(verdict, slices.Clone(rule.Receipts), "the rule %q is %s: %s", rule.Text, rule.Verdict, rule.Why))
		}
	}
	return worst(each)
}
