package page

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/excerpt"
)

const (
	maxCalls  = 200  // of one timeline
	maxRecord = 8000 // bytes
	maxTarget = 160
)

// A timeline is one attempt, with the records behind its claims.
type timeline struct {
	*evidence.Attempt
	Anchor   string
	Rows     []row
	LeftOut  int
	Findings []finding
	Records  []record
}

// A row is a call. From and Width are percentages of the attempt's time.
type row struct {
	evidence.Call
	Summary     string
	Took        time.Duration
	From, Width float64
	Links       []record
}

type finding struct {
	Verdict, What string
	Line          int
	Links         []record
}

type record struct {
	Anchor, Label, Text string
	evidence.Receipt
}

func newTimeline(ctx context.Context, anchor string, item gather.Item) timeline {
	t := timeline{Attempt: item.Attempt, Anchor: anchor, LeftOut: max(len(item.Calls)-maxCalls, 0)}
	whole := float64(max(item.Ended.Sub(item.Began), 1))
	for _, call := range item.Calls[:len(item.Calls)-t.LeftOut] {
		r := row{Call: call, Summary: excerpt.Head(strings.Join(strings.Fields(call.Target), " "), maxTarget), Links: t.link(call.Receipt, call.Answer)}
		if !call.Began.IsZero() && call.Ended.After(call.Began) {
			r.Took = call.Ended.Sub(call.Began).Round(time.Millisecond)
			r.From = min(max(100*float64(call.Began.Sub(item.Began))/whole, 0), 100)
			r.Width = min(100*float64(call.Ended.Sub(call.Began))/whole, 100-r.From)
		}
		t.Rows = append(t.Rows, r)
	}
	for _, v := range item.Violations() {
		t.Findings = append(t.Findings, finding{v.Verdict, v.Text, v.Line, t.link(v.Receipts...)})
	}
	for _, gap := range item.Gaps[:min(len(item.Gaps), maxCalls)] {
		t.Findings = append(t.Findings, finding{Verdict: "gap", What: gap.Why, Links: t.link(gap.Receipt)})
	}
	var receipts []evidence.Receipt
	for _, r := range t.Records {
		receipts = append(receipts, r.Receipt)
	}
	texts := item.Records(ctx, receipts)
	for i, r := range t.Records {
		t.Records[i].Text = excerpt.Head(texts[r.Receipt], maxRecord)
	}
	return t
}

// link returns the records of some receipts, adding those that the timeline lacks.
func (t *timeline) link(receipts ...evidence.Receipt) (links []record) {
	for _, receipt := range slices.Compact(slices.Clone(receipts)) {
		if receipt == (evidence.Receipt{}) {
			continue
		}
		i := slices.IndexFunc(t.Records, func(r record) bool { return r.Receipt == receipt })
		if i < 0 {
			i = len(t.Records)
			label := fmt.Sprint("#", receipt.Seq)
			if receipt.Row != "" {
				label = "row"
			} else if receipt.File != "" {
				label = fmt.Sprint("L", receipt.Line)
			}
			t.Records = append(t.Records, record{Anchor: fmt.Sprint(t.Anchor, "r", i), Label: label, Receipt: receipt})
		}
		links = append(links, t.Records[i])
	}
	return links
}
