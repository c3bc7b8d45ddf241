package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/repair"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/vm"
)

// A shop is a skill that looks up prices, and a scripted model that does that job and proposes repairs.
type shop struct {
	*testing.T
	*Runner
	ref   Ref
	skill *Skill
	start Start

	mu      sync.Mutex
	calls   string // the model's, as JSON with ITEM for the item that the task names
	result  string // likewise
	edit    repair.Edit
	repairs []string // the requests for one
	last    string   // the last request of any other kind
	jobs    int
}

const (
	shopPlan = "svm: 1\nsteps:\n  - id: work\n    agent: Do the task.\noutput: work\n"
	lookUp   = `jq -r --arg n ITEM '.data.items[] | select(.name == $n) | .price' data/shop.json`
)

var goods = strings.Fields("anvil barrel candle drum easel flask globe hammer inkpot jug kettle ladder mallet needle")

func sh(script string) string {
	return string(must(json.Marshal([]any{map[string]any{"name": "sh", "args": map[string]string{"script": script}}})))
}

func newShop(t *testing.T, plan, calls string) *shop {
	testenv.Need(t, "jq")
	r, ref, start := setUp(t, plan)
	s := &shop{T: t, Runner: r, ref: ref, skill: must(r.Load(ref)), start: start, calls: calls, result: `"{{output}}"`}
	s.start.Caps, s.start.Model, s.start.Unconfined = []string{"fs:.", "sh"}, "p/teacher", true
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	write(t, filepath.Join(r.Store.Dir(), "settings.yaml"), fmt.Sprintf("providers: {p: {url: %q}}", server.URL))
	s.stock("data/shop.json", "items", "price")
	return s
}

func (s *shop) stock(path, list, field string) {
	var rows []string
	for i, name := range goods {
		rows = append(rows, fmt.Sprintf(`{"name": %q, %q: %d}`, name, field, 100+i))
	}
	path = filepath.Join(s.start.Cwd, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		s.Fatal(err)
	}
	write(s, path, fmt.Sprintf(`{"data": {%q: [%s]}}`+"\n", list, strings.Join(rows, ",\n")))
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := string(must(io.ReadAll(r.Body)))
	s.mu.Lock()
	defer s.mu.Unlock()
	message := map[string]any{}
	if strings.Contains(body, "Mend ONE step") {
		s.repairs, message["content"] = append(s.repairs, body), string(must(json.Marshal(s.edit)))
	} else {
		item := regexp.MustCompile(`tariff of (\w+)`).FindStringSubmatch(body)[1]
		var calls []struct {
			Name string
			Args json.RawMessage
		}
		all := strings.TrimSuffix(s.calls, "]") + `, {"name": "finish", "args": {"result": ` + s.result + `}}]`
		if err := json.Unmarshal([]byte(strings.ReplaceAll(all, "ITEM", item)), &calls); err != nil {
			s.Error(err)
		}
		var made []any
		for i, c := range calls {
			made = append(made, map[string]any{"id": fmt.Sprint("c", i), "function": map[string]string{"name": c.Name, "arguments": string(c.Args)}})
		}
		s.last, message["tool_calls"] = body, made
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": message}}, "usage": map[string]int{"prompt_tokens": 200}})
}

// try asks for the next item's price.
func (s *shop) try() (report *Report, price string) {
	start, n := s.start, s.jobs%len(goods)
	start.Task = "Look up the tariff of " + goods[n]
	s.jobs++
	return must(s.Exec(s.Context(), s.skill, start)), fmt.Sprint(100 + n)
}

func (s *shop) run(modelCalls int) *Report {
	s.Helper()
	r, price := s.try()
	if r.Outcome != vm.Done || !strings.Contains(string(r.Output), price) || r.Usage.ModelCalls != modelCalls {
		s.Fatalf("want %s in %d calls; got %s %s in %d: %v %+v\n%s", price, modelCalls, r.Outcome, r.Output, r.Usage.ModelCalls, r.Error, r.Blocks,
			must(json.Marshal(s.Blocks().List(cycle.Filter{}))))
	}
	return r
}

func (s *shop) teach() *cycle.Entry {
	s.Helper()
	for range 4 {
		s.run(1)
	}
	s.run(0)
	return s.active(shelf.Promoted)
}

func (s *shop) active(state string) *cycle.Entry {
	s.Helper()
	for _, e := range s.Blocks().List(cycle.Filter{}).Blocks {
		if e.State == state {
			return e
		}
	}
	s.Fatalf("no block is %s: %s", state, must(json.Marshal(s.Blocks().List(cycle.Filter{All: true}))))
	return nil
}

// rename has the model use a new name, in its own work and in a repair.
func (s *shop) rename(from, to string) {
	s.calls, s.edit = strings.ReplaceAll(s.calls, from, to), repair.Edit{Step: "call_1", Old: from, New: to}
}

// drift does the two runs after which a change is taken to be no accident.
func (s *shop) drift() *Report {
	s.Helper()
	if s.run(1); s.repairs != nil {
		s.Fatal("one odd file led to a repair")
	}
	return s.run(1)
}

func TestABlockIsRepaired(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ from, to, path, list, field string }{
		"another shape":   {"data.items", "data.list", "data/shop.json", "list", "price"},
		"a moved path":    {"data/shop.json", "exports/2026/shop.json", "exports/2026/shop.json", "items", "price"},
		"a renamed field": {".price", ".unit_cost", "data/shop.json", "items", "unit_cost"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, shopPlan, sh(lookUp))
			old := s.teach()
			if err := os.RemoveAll(filepath.Join(s.start.Cwd, "data")); err != nil {
				t.Fatal(err)
			}
			s.stock(c.path, c.list, c.field)
			s.rename(c.from, c.to)
			news := s.drift().Blocks
			if len(s.repairs) != 1 || len(s.repairs[0]) > 2000 {
				t.Fatalf("the requests were %q, and the news %+v", s.repairs, news)
			}
			if s.active(shelf.Probation).Parent != old.ID {
				t.Error("the new version is not the old one's")
			}
			if asked := must(s.Store.Runs(store.Filter{Prefix: "repair-"})); len(asked) != 1 || asked[0].Usage.InputTokens != 200 {
				t.Errorf("the request is on record as %+v", asked)
			}
			for range 3 {
				s.run(0)
			}
			s.active(shelf.Promoted)

			// Its guards now hold the new layout as firmly as they held the old.
			write(t, filepath.Join(s.start.Cwd, c.path), `{"data": {"rows": [{"name": "x"}]}}`)
			if r, _ := s.try(); r.Usage.ModelCalls == 0 {
				t.Errorf("it answered %s from another layout", r.Output)
			}
		})
	}
}

// Its file is hidden, so no guard looks at it, and the call itself fails.
func newBlindShop(t *testing.T) (*shop, *cycle.Entry) {
	s := newShop(t, shopPlan, sh(strings.Replace(lookUp, "data/", ".data/", 1)))
	s.stock(".data/shop.json", "items", "price")
	old := s.teach()
	s.stock(".data/shop.json", "list", "price")
	s.rename("data.items", "data.list")
	return s, old
}

func TestARepairThatFailsIsRolledBack(t *testing.T) {
	t.Parallel()
	s, old := newBlindShop(t)
	s.run(1)
	mended := s.active(shelf.Probation)
	s.run(0)

	s.stock(".data/shop.json", "items", "price")
	s.rename("data.list", "data.items")
	s.run(1)
	if gone, _, _ := s.Blocks().Show(mended.ID); gone.State != shelf.Retired || s.active(shelf.Promoted).ID != old.ID || len(s.repairs) != 1 {
		t.Errorf("after %d requests, the repair is %s", len(s.repairs), gone.State)
	}
	s.run(0)
}

func TestForbiddenRepairsOfABlockAreRefused(t *testing.T) {
	t.Parallel()
	s, old := newBlindShop(t)
	s.edit = repair.Edit{Step: "call_1", Old: "jq -r", New: "rm -f old.json; jq -r"}
	failed := s.run(1)
	if news := fmt.Sprint(failed.Blocks); !strings.Contains(news, "add a deletion") || len(s.repairs) != 2 || !strings.Contains(s.repairs[1], "add a deletion") {
		t.Errorf("after %d requests: %s", len(s.repairs), news)
	}
	traces := must(block.Traces(t.Context(), failed.Run, s.skill.Program, s.Store.Journal(must(s.find(failed.Run)))))
	for why, edit := range map[string]repair.Edit{
		"widen grants":          {Step: "call_1", Old: ".data/shop.json", New: "../shop.json"},
		"weaken a guard":        {Step: "shape_1", Old: "shaped", New: "True or shaped"},
		"weaken a gate":         {Step: "call_1", Old: "shop.json", New: "shop.json || true"},
		"skip the journal":      {Step: "call_1", Old: "shop.json", New: "shop.json &"},
		"leaves out a value":    {Step: "call_1", Old: "${{ job.value }}", New: "flask"},
		"do what the model did": {Step: "call_1", Old: "data.items", New: "data.other"},
	} {
		job := repair.Job{Blocks: s.Blocks(), Version: old.ID, Traces: traces, Skill: s.skill.Program}
		_, err := repair.Block(t.Context(), job, func(context.Context, string) (repair.Edit, error) { return edit, nil })
		if err == nil || !strings.Contains(err.Error(), why) || s.active(shelf.Promoted).ID != old.ID {
			t.Errorf("%s: got %v", edit, err)
		}
	}
	s.run(1)
	if s.run(1); len(s.repairs) != maxRepairRequests {
		t.Errorf("a model was asked %d times", len(s.repairs))
	}
}

func TestPolicyBindsARepair(t *testing.T) {
	t.Parallel()
	s, _ := newBlindShop(t)
	s.start.Agent, s.start.Conversation = "a", "c"
	write(t, filepath.Join(s.Store.Dir(), "policy.yaml"), "version: 1\nrules: [{conversation: c, budget: {tokens: 200}}]\n")
	if news := fmt.Sprint(s.run(1).Blocks); s.repairs != nil || !strings.Contains(news, "its request is blocked") {
		t.Errorf("after %d requests: %s", len(s.repairs), news)
	}
}

func TestACallerRepairsABlockOnlyWhenItAsksTo(t *testing.T) {
	t.Parallel()
	s, _ := newBlindShop(t)
	s.start.Model = Caller
	r, _ := s.try()
	script := strings.NewReplacer("data.items", "data.list", " data/", " .data/", "ITEM", goods[s.jobs-1]).Replace(lookUp)
	answer := must(json.Marshal(map[string]any{"calls": []any{map[string]any{"tool": "sh", "args": map[string]string{"script": script}}}, "result": "{{output}}"}))
	if r = must(s.Resume(t.Context(), r.Run, Answer{Value: answer})); r.Outcome != vm.Done || len(must(s.Store.Runs(store.Filter{Prefix: "repair-"}))) > 0 {
		t.Fatalf("got %+v", r)
	}
	o := Optimization{Cwd: s.start.Cwd, Model: Caller}
	waiting := must(s.Optimize(t.Context(), s.ref, o)).Waiting
	must(s.Resume(t.Context(), waiting.Run, Answer{Value: must(json.Marshal(s.edit))}))
	must(s.Optimize(t.Context(), s.ref, o))
	s.active(shelf.Probation)
	s.run(0)
}
