package main

import (
	"fmt"
	"html"
	"strings"
)

// table is Markdown, with one table for each version, machine and scale.
func table(stored results) string {
	var out strings.Builder
	var lastSetting string
	for _, r := range stored {
		setting := fmt.Sprintf("Kubernetes %s on %s", r.Kubernetes, r.Machine)
		if r.Scale != 1 {
			setting += fmt.Sprintf(", at scale %g", r.Scale)
		}
		if setting != lastSetting {
			fmt.Fprintf(&out, "\n%s:\n\n| Benchmark | Runs | Figure | Stock | Ours | Ratio |\n| --- | --: | --- | --: | --: | --: |\n", setting)
		}
		lastSetting = setting
		head := fmt.Sprintf("%s | %d", r.Name, len(r.Ours))
		for _, row := range r.rows() {
			var stock, ratio string
			if row.stock > 0 {
				stock, ratio = row.figure.format(row.stock), fmt.Sprintf("%.3f", row.ratio())
			}
			fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", head, row.figure, stock, row.figure.format(row.ours), ratio)
			head = "|"
		}
	}
	return out.String()
}

// The chart's measures, in pixels.
const (
	chartWidth = 900
	barsLeft   = 270
	stockWidth = 340
	// A bar stops here, so that its text stays clear of it.
	longestBar = 430
	barsTop    = 44
	rowHeight  = 24
)

// chart is an SVG with a bar for each charted figure.
func chart(stored results) string {
	var bars strings.Builder
	y := barsTop
	for _, r := range stored {
		name := r.Name
		if r.Kubernetes != stored[0].Kubernetes {
			name += " on " + r.Kubernetes
		}
		for _, row := range r.rows() {
			if row.charted && row.stock > 0 {
				bars.WriteString(bar(name, row, y))
				y += rowHeight
			}
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13">
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
<text x="12" y="24" font-weight="bold">Ours (blue) as a share of kube-controller-manager %[3]s (grey). Shorter is better.</text>
%[4]s</svg>
`, chartWidth, y+rowHeight/2, html.EscapeString(stored[0].Kubernetes), bars.String())
}

func bar(name string, r row, y int) string {
	return fmt.Sprintf(`<g transform="translate(%d %d)">
 <text x="-8" y="13" text-anchor="end">%s: %s</text>
 <rect width="%d" height="17" fill="#d8dde3"/><rect width="%.1f" height="17" fill="#2f6fd0"/>
 <text x="%d" y="13">%.2f (%s of %s)</text>
</g>
`, barsLeft, y, html.EscapeString(name), r.figure, stockWidth, min(r.ratio()*stockWidth, longestBar),
		longestBar+6, r.ratio(), r.figure.format(r.ours), r.figure.format(r.stock))
}
