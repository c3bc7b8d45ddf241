// Package excerpt shortens text that a message or a report quotes.
package excerpt

// Head returns text whole, or its first most characters and an ellipsis.
func Head(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
