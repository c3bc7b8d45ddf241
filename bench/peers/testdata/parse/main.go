// Command parse has goldmark parse every Markdown file in some folders, on one
// goroutine a core, as svm build works.
package main

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/text"
)

func main() {
	folders := make(chan string)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			parser := goldmark.DefaultParser()
			for folder := range folders {
				err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
					if err != nil || filepath.Ext(path) != ".md" {
						return err
					}
					source, err := os.ReadFile(path)
					parser.Parse(text.NewReader(source))
					return err
				})
				if err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	for _, folder := range os.Args[1:] {
		folders <- folder
	}
	close(folders)
	workers.Wait()
}
