package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/fixture"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// findPi returns pi's program, and the folder that holds it with its libraries.
func findPi(command string) (program, folder string, err error) {
	if program, err = exec.LookPath(cmp.Or(command, "pi")); err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return "", "", ir.Errorf(ir.EEnvDepMissing, "the pi arm needs pi: %v", err).
			Hintf("npm install -g @mariozechner/pi-coding-agent, or name the program with --pi")
	}
	if top, _, ok := strings.Cut(program, "/node_modules/"); ok {
		return program, top + "/node_modules", nil
	}
	return program, filepath.Dir(program), nil
}

// runPi gives the raw skill to pi.
func (t *trial) runPi(ctx context.Context) (ending, error) {
	environ, grants := t.forArm()
	return t.talkToPi(ctx, " --skill "+shell.Quote(t.skillDir()), environ, grants, t.answer)
}

// A listener returns the user's next message, or "" and perhaps why they cannot go on.
type listener func(ctx context.Context, said string) (reply string, stuck *ir.Error, err error)

// answer is the listener who only replies.
func (t *trial) answer(_ context.Context, said string) (string, *ir.Error, error) {
	if reply := t.user.hear(said, false); reply != nil {
		return " " + reply.Say, nil, nil // the space keeps a reply that starts with - or @ from being a flag or a file
	}
	return "", nil, nil
}

// talkToPi starts the skill in the real pi, with its /skill command. pi runs in
// the sandbox that the other arms' commands get, with none of the user's
// variables or settings, and the meter as its only way out.
func (t *trial) talkToPi(ctx context.Context, options string, environ, grants []string, user listener) (ending, error) {
	program, folder, err := findPi(t.config.Pi)
	if err != nil {
		return ending{}, err
	}
	type object = map[string]any
	models, _ := json.Marshal(object{"providers": object{"bench": object{ // only strings and numbers
		"baseUrl": t.meter.HarnessURL, "api": "openai-completions", "apiKey": "none",
		"models": []object{{"id": meteredModel, "contextWindow": 200_000}},
	}}})
	if err := writeUnder(t.home(), ".pi/agent/models.json", bytes.NewReader(models), false); err != nil {
		return ending{}, err
	}
	host, err := t.host(t.cwd(), t.skillDir(), environ, append(grants, "sh", "fs:"+folder+":ro", "net:"+t.meter.Address))
	if err != nil {
		return ending{}, err
	}
	defer host.Close()
	command := shell.Quote(program) + " --offline --provider bench --model " + meteredModel + options
	flags, message := " -p ", "/skill:"+t.skill.Name+" "+t.message()
	for {
		result, err := fixture.Run(ctx, host, command+flags+shell.Quote(message)+" </dev/null", t.config.Timeout)
		if err != nil {
			return ending{}, err
		}
		if result.Code != 0 {
			return ending{failure: ir.Errorf(ir.EModel, "pi failed: %s", clip(string(result.Stderr.Text)))}, nil
		}
		reply, stuck, err := user(ctx, string(result.Stdout.Text))
		if reply == "" {
			return ending{answer: string(result.Stdout.Text), failure: stuck}, err
		}
		flags, message = " --continue -p ", reply
	}
}
