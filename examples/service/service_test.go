package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const plan = `
inputs: {file: {type: string, default: log.txt}}
steps:
  - {write: "${{ file }}", text: "${{ task }} ", append: true}
  - {id: count, ask: "How many?", returns: integer}
  - {write: "${{ file }}", text: "${{ count }}", append: true}
  - {confirm: "Publish it?"}
  - {id: all, read: "${{ file }}"}
output: all.text
`

type client struct {
	t       *testing.T
	service *service
	url     string
}

func open(t *testing.T, data string) client {
	s, err := newService(testskill.Module(t, plan, nil), data)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(s.handler())
	t.Cleanup(server.Close)
	return client{t, s, server.URL}
}

type answer struct {
	vm.Result
	Run    string
	status int
}

func (c client) send(method, path, body string) (a answer) {
	request, _ := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		a.status, err = response.StatusCode, json.NewDecoder(response.Body).Decode(&a)
	}
	if err != nil {
		c.t.Error(err)
	}
	return a
}

func (c client) want(method, path, body string, status int, outcome, code string) answer {
	c.t.Helper()
	a, got := c.send(method, path, body), ""
	if a.Error != nil {
		got = a.Error.Code
	}
	if a.status != status || a.Outcome != outcome || got != code {
		c.t.Fatalf("%s %s %.60s: got %d %s %s %v, want %d %s %s", method, path, body, a.status, a.Outcome, got, a.Error, status, outcome, code)
	}
	return a
}

func (a answer) reply(fields string) string {
	return fmt.Sprintf(`{"request": %q, %s}`, a.Request.ID, fields)
}

func TestWaitingRunOutlivesTheService(t *testing.T) {
	data := t.TempDir()
	asked := open(t, data).want("POST", "/runs", `{"task": "apples"}`, 200, vm.Waiting, "")
	c, run := open(t, data), "/runs/"+asked.Run
	if shown := c.want("GET", run, "", 200, vm.Waiting, ""); shown.Request.ID != asked.Request.ID {
		t.Errorf("it shows %+v", shown.Request)
	}
	c.want("POST", run, `{"answer": 3}`, 400, "", ir.EUsage)
	c.want("POST", run, asked.reply(`"answer": "three"`), 200, vm.Waiting, ir.ESlotInvalid)
	confirm := c.want("POST", run, asked.reply(`"answer": 3`), 200, vm.Waiting, "")
	c.want("POST", run, asked.reply(`"answer": 4`), 200, vm.Waiting, ir.EStale)
	if done := c.want("POST", run, confirm.reply(`"decision": "approve"`), 200, vm.Done, ""); string(done.Output) != `"apples 3"` {
		t.Errorf("the output is %s", done.Output)
	}
	c.want("DELETE", run, "", 200, "", "")
	c.want("GET", run, "", 404, "", ir.EUsage)
}

func TestRefusalsLeaveNothing(t *testing.T) {
	data := t.TempDir()
	c := open(t, data)
	c.want("POST", "/runs", `{"task": "`+strings.Repeat("x", maxBody)+`"}`, 413, "", ir.ELimit)
	c.want("POST", "/runs", `{"inputs": {"file": 1}}`, 400, "", ir.EInput)
	for _, body := range []string{`{"task":`, `{} {}`, `[]`, `{"fuel": 1}`, `{"approve": ["confirm"]}`, `{"entry": "other"}`} {
		c.want("POST", "/runs", body, 400, "", ir.EUsage)
	}
	for _, id := range []string{"NOSUCHRUN", "..%2Fskills", "A%2F..%2FA"} {
		c.want("DELETE", "/runs/"+id, "", 404, "", ir.EUsage)
	}
	if a := c.send("POST", "/runs", `{"inputs": {"file": "../journal.json"}}`); a.Outcome != vm.Blocked {
		t.Errorf("a write outside the run's folder gives %+v", a)
	}
	if runs, _ := os.ReadDir(filepath.Join(data, "runs")); len(runs) > 0 {
		t.Errorf("these are left: %v", runs)
	}
}

func TestOneOfManyAnswersCounts(t *testing.T) {
	c := open(t, t.TempDir())
	asked := c.want("POST", "/runs", "", 200, vm.Waiting, "")
	var accepted atomic.Int32
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if a := c.send("POST", "/runs/"+asked.Run, asked.reply(`"answer": 7`)); a.Error == nil {
				accepted.Add(1)
			}
		})
	}
	all.Wait()
	log, err := os.ReadFile(filepath.Join(c.service.runs, asked.Run, "files", "log.txt"))
	if accepted.Load() != 1 || string(log) != " 7" {
		t.Errorf("%d were accepted, and the file holds %q, %v", accepted.Load(), log, err)
	}
}

func TestBusyServiceRefuses(t *testing.T) {
	c := open(t, t.TempDir())
	c.service.mu.Lock()
	for i := range maxSittings {
		c.service.busy[fmt.Sprint(i)] = true
	}
	c.service.mu.Unlock()
	c.want("POST", "/runs", "", 503, "", ir.ELimit)
}
