package skilltest

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/ir"
)

func TestAnAlteredStoreIsFound(t *testing.T) {
	const entry = "(position & 255)"
	for name, change := range map[string]string{
		"changed":   "UPDATE entries SET body = replace(body, 'one', 'two')",
		"dropped":   "DELETE FROM entries WHERE " + entry + " = 2",
		"cut short": "DELETE FROM entries WHERE " + entry + " > 2",
		"emptied":   "DELETE FROM entries",
		"reordered": "UPDATE entries SET position = position + 99 WHERE " + entry + " = 1;" +
			"UPDATE entries SET position = position - 1 WHERE " + entry + " = 2; UPDATE entries SET position = position - 98 WHERE " + entry + " = 100",
	} {
		p := newProject(t, "steps: [{read: a}]", "cases: [{name: reads, files: {a: one}, expect: [called: {read: a}]}]")
		what := Verification{Targets: []string{p.expect(Options{}, assertion.Pass, "").Results[0].Run}}
		if report, err := Verify(t.Context(), p.runner, what); err != nil || report.Verdict != assertion.Pass {
			t.Fatalf("before: %+v, %v", report, err)
		}
		files, _ := filepath.Glob(filepath.Join(p.dir, "home", "*.db"))
		db, err := sql.Open("sqlite", files[0])
		if err == nil {
			_, err = db.Exec(change)
			db.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
		report, err := Verify(t.Context(), p.runner, what)
		if err != nil || report.Verdict != assertion.Fail || report.Results[0].Error.Code != ir.EReplayDiverged {
			t.Errorf("%s: %+v, %v", name, report, err)
		}
	}
}
