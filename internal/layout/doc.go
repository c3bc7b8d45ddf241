// Package layout holds the tests of the module's shape: which way imports point,
// that each package says what it is for, and that the exported API only grows.
package layout
