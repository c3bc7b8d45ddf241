// Package peers measures svm beside other systems. It is a module of its own so
// that svm does not depend on them. In this folder,
//
//	go test -bench . -benchtime 5s
//
// ends with a table of median wall times. The two sides of a row take turns, so
// that other load on the machine falls on both. A row says what it lacks: git,
// wat2wasm or lobster on PATH, or a folder of skills in SVM_CORPUS.
package peers
