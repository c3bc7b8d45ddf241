package bench

import (
	"bytes"
	"os"
	"testing"
)

// TestWarm replays a dispatcher's and a reference skill's recurring task. With
// -update it replays them all, and draws the manual's plot.
func TestWarm(t *testing.T) {
	t.Setenv("SVM_HOME", t.TempDir())
	args := []string{"warm", "--replay=warm/recordings", "--arms=raw,warm", "--jobs=2", "--quiet"}
	if !*update {
		args = append(args, "--only=git-owner,job-add")
	}
	r, said := svmBench(t, 0, args...)
	if len(r.Models) != 1 || len(r.Models[0].Series) < 2 {
		t.Fatal(said)
	}
	if *update {
		var plot bytes.Buffer
		if err := r.Models[0].Plot(&plot); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile("../docs/warm.svg", plot.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
		t.Log(r.Markdown())
		return
	}
	for _, s := range r.Models[0].Series {
		safe := s.NearMisses.Of > 10 && s.NearMisses.Passed == s.NearMisses.Of
		if s.PromotedAfter == 0 || s.PromotedAfter > 5 || s.Success.Passed != s.Success.Of || s.Mean > 0.05*s.Raw || !safe {
			t.Errorf("%+v", *s)
		}
	}
}
