package peers

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

// A target bounds svm's time, as a multiple of its peer's.
type target float64

func atMost(times float64) target      { return target(times) }
func timesFaster(times float64) target { return target(1 / times) }

// words gives a ratio of svm's time to its peer's in the target's own terms.
func (t target) words(ratio float64, digits int) string {
	switch {
	case ratio == 1:
		return "as fast"
	case t > 1:
		return fmt.Sprintf("%.*f times as long", digits, ratio)
	}
	return fmt.Sprintf("%.*f times as fast", digits, 1/ratio)
}

// A row is one line of the table.
type row struct {
	work, peer   string
	target       target
	ours, theirs time.Duration
	lacks        string // what is missing, if it was not measured
}

var table []*row

func TestMain(m *testing.M) {
	m.Run()
	os.RemoveAll(programsDir)
	if len(table) > 0 {
		fmt.Print("\n| Work | svm | Beside | Its time | Ratio | Target | Holds |\n|---|---|---|---|---|---|---|\n")
	}
	for _, r := range table {
		fmt.Println(r)
	}
}

func (r *row) String() string {
	goal := r.target.words(float64(r.target), 0)
	if r.lacks != "" {
		return fmt.Sprintf("| %s | | %s | | not measured: no %s | %s | |", r.work, r.peer, r.lacks, goal)
	}
	ratio, holds := float64(r.ours)/float64(r.theirs), "yes"
	if ratio > float64(r.target) {
		holds = "**no**"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s | %s |", r.work, brief(r.ours), r.peer, brief(r.theirs), r.target.words(ratio, 1), goal, holds)
}

// brief gives a time to three digits.
func brief(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// lack ends a row that cannot be measured, and has the table say why.
func (r row) lack(b *testing.B, what string) {
	r.lacks = what
	table = append(table, &r)
	b.Skipf("missing: %s", what)
}

// measure times the two sides in turns, after a round that fills their caches.
func (r row) measure(b *testing.B, ours, theirs func()) {
	sides := [2]func(){ours, theirs}
	var times [2][]time.Duration
	ours()
	theirs()
	for b.Loop() {
		for i, side := range sides {
			began := time.Now()
			side()
			times[i] = append(times[i], time.Since(began))
		}
	}
	r.ours, r.theirs = median(times[0]), median(times[1])
	b.ReportMetric(float64(r.ours), "ns/op")
	b.ReportMetric(float64(r.theirs), "peer-ns/op")
	table = append(table, &r)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
