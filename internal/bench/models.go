package bench

import (
	"context"
	"sync"

	"github.com/svm/svm/internal/bench/recording"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/model"
	"github.com/svm/svm/ir"
)

// Model is where answers come from: a recording, a live model, or the recording
// as far as it fits and then the model, whose answers are added to it.
type Model struct {
	Name      string
	Recording string // a folder
	// Open returns the live model for one trial.
	Open    func() chat.Client
	Profile *model.Profile

	loaded sync.Map // a *recording.File by arm, unless answers are being added
}

// tapes returns an arm's recording.
func (m *Model) tapes(arm string) (*recording.File, error) {
	if file, ok := m.loaded.Load(arm); ok {
		return file.(*recording.File), nil
	}
	file, err := recording.Load(m.Recording, arm)
	if err == nil && m.Open == nil {
		m.loaded.Store(arm, file)
	}
	return file, err
}

// Live returns a model from the user's settings. If record names a folder, its answers are kept there.
func Live(settings *model.Settings, name, record string) (*Model, error) {
	client, err := settings.Client(name)
	if err != nil {
		return nil, err
	}
	m := &Model{Name: name, Recording: record, Open: func() chat.Client { return client }}
	if m.Profile, err = settings.Profile(name); err != nil {
		return nil, err
	}
	if m.Profile != nil && m.Profile.Style.Decoding == "grammar" {
		client = byGrammar{client}
	}
	if record == "" {
		return m, nil
	} else if other, err := Recorded(record); err == nil && other.Name != name {
		return nil, ir.Errorf(ir.EUsage, "%s holds the answers of %s", record, other.Name).Hintf("record each model in its own folder")
	}
	return m, nil
}

// byGrammar restores what the wire does not say: that a schema is for a server that compiles it.
type byGrammar struct{ chat.Client }

func (g byGrammar) Send(ctx context.Context, r *chat.Request) (*chat.Reply, error) {
	r.Grammar = true
	return g.Client.Send(ctx, r)
}

// Recorded returns the model whose answers are in dir.
func Recorded(dir string) (*Model, error) {
	for _, arm := range Arms() {
		if file, err := recording.Load(dir, arm.Name); err != nil {
			return nil, err
		} else if len(file.Tasks) > 0 {
			return &Model{Name: file.Model, Recording: dir}, nil
		}
	}
	return nil, ir.Errorf(ir.EUsage, "%s holds no recording", dir).Hintf("make one with --model and --record")
}
