package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayCollection lets the heap reach 16 MB before the first collection, in place
// of 4. Most commands then end without one, and a long one loses nothing.
func delayCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
