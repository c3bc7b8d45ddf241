// Package examples holds the example skills, for svm examples to write out.
package examples

import "embed"

// Skills has a folder for each example skill.
//
//go:embed line-count release-notes tidy-json
var Skills embed.FS
