package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/svm/svm/internal/bench"
	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/chat"
)

func serve(args []string) error {
	c, m := bench.Config{Timeout: 6 * time.Hour}, new(bench.Model)
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	arm := flags.String("arm", "", "the `ARM` to record")
	only := flags.String("only", "", "record only the tasks that match these `PATTERNS`, with commas between")
	flags.StringVar(&m.Recording, "record", "bench/recordings", "the recordings' `FOLDER`; a task whose recording still fits is kept")
	flags.StringVar(&m.Name, "model", "recorded", "the `NAME` of the model that answers")
	flags.StringVar(&c.SVM, "svm", "svm", "the svm `COMMAND`")
	flags.StringVar(&c.Pi, "pi", "", "pi's `COMMAND`")
	flags.StringVar(&c.Plans, "plans", "", "a `FOLDER` of written plans")
	if err := flags.Parse(args); err != nil || flags.NArg() < 2 || *arm == "" {
		return errors.New("serve needs -arm, a folder and tasks")
	}
	var err error
	if c.Tasks, err = task.Load(flags.Args()[1:], strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })); err != nil {
		return err
	}
	if filepath.Base(c.SVM) != c.SVM {
		if c.SVM, err = filepath.Abs(c.SVM); err != nil {
			return err
		}
	}
	f := folder(flags.Arg(0))
	if err := errors.Join(os.MkdirAll(filepath.Dir(string(f)), 0o700), os.Mkdir(string(f), 0o700)); err != nil {
		return fmt.Errorf("each recording needs a new folder: %w", err)
	}
	var conversations atomic.Int32
	m.Open = func() chat.Client { return &conversation{folder: f, number: conversations.Add(1)} }
	c.Arms, c.Models, c.Jobs = []string{*arm}, []*bench.Model{m}, len(c.Tasks)
	// The trials of a series go one at a time, so only one of them can be asking.
	lanes, lane := map[string]int{}, map[string]string{}
	for _, t := range c.Tasks {
		if lane[t.ID] = t.ID; *arm == bench.Warm {
			lane[t.ID] = t.Series
		}
		if *arm == bench.Warm || t.Near == "" {
			lanes[lane[t.ID]]++
		}
	}
	c.Progress = func(r *bench.Result, done, total int) error {
		fmt.Printf("%d/%d %s: success=%t tokens=%d trips=%d replayed=%t %s%s %s %+v\n", done, total, r.Task, r.Success, r.Tokens(), r.RoundTrips, r.Replayed, r.Skipped, r.Trouble, r.Error, r.Warmth)
		if lanes[lane[r.Task]]--; lanes[lane[r.Task]] == 0 {
			delete(lanes, lane[r.Task])
		}
		return f.write("status", status{Left: len(lanes)})
	}
	if err := f.write("status", status{Left: len(lanes)}); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	_, err = bench.Run(ctx, c)
	return errors.Join(err, f.write("status", status{}))
}

// conversation is one trial's model.
type conversation struct {
	folder folder
	number int32
	asked  atomic.Int32
}

// Send leaves a request in the folder and waits for its answer.
func (c *conversation) Send(ctx context.Context, r *chat.Request) (*chat.Reply, error) {
	id := fmt.Sprintf("%d.%d", c.number, c.asked.Add(1))
	if err := c.folder.write(id+".request", r); err != nil {
		return nil, err
	}
	defer os.Remove(c.folder.path(id + ".request"))
	reply := new(chat.Reply)
	for tick := time.Tick(poll); c.folder.read(id+".answer", &reply.Message) != nil; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-tick:
		}
	}
	return reply, nil
}
