package report

import (
	_ "embed"
	"io"
	"slices"
)

//go:embed plot.svg.tmpl
var plotTemplate string

// A panel's measures, in pixels. Its bars stand on y = 0 and rise to -barHeight.
const (
	panelWidth, panelHeight = 250, 140
	barsWidth, barHeight    = 226, 84
	panelsInARow            = 4
)

// A plot has one panel for each series, on a scale of its own.
type plot struct {
	Width, Height int
	Panels        []panel
}

type panel struct {
	*Series
	X, Y    int
	RawLine float64
	Bars    []runBar
}

type runBar struct {
	Run, Tokens      int
	X, Width, Height float64
	Promoted         bool
}

func plotOf(m *Model) plot {
	n := len(m.Series)
	p := plot{Width: min(n, panelsInARow) * panelWidth, Height: (n+panelsInARow-1)/panelsInARow*panelHeight + 30}
	for i, s := range m.Series {
		own := panel{Series: s, X: i % panelsInARow * panelWidth, Y: i / panelsInARow * panelHeight}
		scale := barHeight / max(float64(slices.Max(append([]int{1}, s.Tokens...))), s.Raw)
		own.RawLine = s.Raw * scale
		step := barsWidth / float64(max(len(s.Tokens), 1))
		for at, used := range s.Tokens {
			promoted := s.PromotedAfter > 0 && at >= s.PromotedAfter
			own.Bars = append(own.Bars, runBar{at + 1, used, float64(at) * step, 0.8 * step, float64(used) * scale, promoted})
		}
		p.Panels = append(p.Panels, own)
	}
	return p
}

// Plot writes the warm arm's cost by run number, as SVG.
func (m *Model) Plot(w io.Writer) error { return render(w, "plot", plotOf(m)) }
