// Command empty does nothing. It is the least that a Go process costs.
package main

func main() {}
