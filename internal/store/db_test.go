package store

import (
	"fmt"
	"io"
	"os"
	"testing"
)

func TestProcessesThatLeaveKeepTheLogShort(t *testing.T) {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const processes = 30
	for i := range processes {
		cmd, input, output := spawn(t, s, fmt.Sprint("run", i))
		input.Close()
		said, _ := io.ReadAll(output)
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	runs, err := s.Runs(Filter{})
	if err != nil || len(runs) != processes || s.Check() != nil {
		t.Fatalf("%d runs, %v, %v", len(runs), err, s.Check())
	}
	log, err := os.Stat(s.path(dbName + "-wal"))
	if pages := s.logPages(); err != nil || pages == 0 || pages > maxLogPages || log.Size() > maxLogFile {
		t.Errorf("the log has %d pages, in %v (%v)", pages, log, err)
	}
}
