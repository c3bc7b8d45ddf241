// Package peers measures svm beside other systems. It is a module of its own so
// that svm does not depend on them.
package peers
