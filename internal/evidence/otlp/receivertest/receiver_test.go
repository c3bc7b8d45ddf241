package receivertest

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.40.0"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startReceiver(t *testing.T) (string, *consumertest.TracesSink) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	factory, sink := otlpreceiver.NewFactory(), new(consumertest.TracesSink)
	config := factory.CreateDefaultConfig()
	must(t, confmap.NewFromStringMap(map[string]any{"protocols::http::endpoint": free.Addr().String()}).Unmarshal(config))
	receiver, err := factory.CreateTraces(t.Context(), receivertest.NewNopSettings(factory.Type()), config, sink)
	must(t, err)
	must(t, receiver.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { _ = receiver.Shutdown(t.Context()) })
	return "http://" + free.Addr().String(), sink
}

func TestTheCollectorTakesARun(t *testing.T) {
	dir, skill := t.TempDir(), t.TempDir()
	build := exec.Command("go", "build", "-C", "../../../..", "-o", dir, "./cmd/svm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	must(t, os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte("---\nname: greet\n---\nGreet.\n"), 0o644))
	plan := "svm: 1\nsteps:\n  - {id: word, ask: A private question.}\n  - {write: out/word, text: '${{ word }}'}\n  - read: out/absent\n"
	must(t, os.WriteFile(filepath.Join(skill, "skill.plan.yaml"), []byte(plan), 0o644))
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"{\"answer\":\"hi\"}"},"finish_reason":"stop"}],"usage":{"prompt_tokens":12,"completion_tokens":3}}`)
	}))
	defer model.Close()
	env := append(os.Environ(), "SVM_HOME="+t.TempDir(), "OPENAI_BASE_URL="+model.URL, "OPENAI_API_KEY=")
	work := t.TempDir()
	svm := func(code int, args ...string) {
		cmd := exec.Command(filepath.Join(dir, "svm"), args...)
		cmd.Dir, cmd.Env = work, env
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code {
			t.Fatalf("%s", out)
		}
	}
	address, sink := startReceiver(t)
	svm(1, "exec", skill, "--run=one", "--caps=fs:.", "--model=openai/tiny")
	svm(0, "report", "one", "--otlp", address)
	svm(0, "report", "one", "--otlp", address, "--content")

	for i, traces := range sink.AllTraces() {
		text, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
		if err != nil || strings.Contains(string(text), "private question") != (i == 1) {
			t.Errorf("export %d: %v: %s", i, err, text)
		}
	}
	spans := sink.AllTraces()[0].ResourceSpans().At(0).ScopeSpans().At(0).Spans()
	want := []struct {
		name       string
		attributes []attribute.KeyValue
	}{
		{"invoke_agent greet", []attribute.KeyValue{semconv.GenAIOperationNameInvokeAgent, semconv.GenAIAgentName("greet"), semconv.ErrorTypeKey.String("failed")}},
		{"chat tiny", []attribute.KeyValue{semconv.GenAIOperationNameChat, semconv.GenAIProviderNameOpenAI, semconv.GenAIRequestModel("tiny"), semconv.GenAIUsageInputTokens(12), semconv.GenAIUsageOutputTokens(3)}},
		{"execute_tool svm:fs.write", []attribute.KeyValue{semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolName("svm:fs.write")}},
		{"execute_tool svm:fs.read", []attribute.KeyValue{semconv.ErrorTypeKey.String("E_STEP_FAILED")}},
	}
	if spans.Len() != len(want) {
		t.Fatalf("got %d spans", spans.Len())
	}
	root := spans.At(0)
	for i, span := range spans.All() {
		within := span.StartTimestamp() >= root.StartTimestamp() && span.EndTimestamp() <= root.EndTimestamp() && span.StartTimestamp() > 0
		if span.Name() != want[i].name || span.TraceID() != root.TraceID() || i > 0 && span.ParentSpanID() != root.SpanID() || !within {
			t.Errorf("span %d is %s, under %s, at %s", i, span.Name(), span.ParentSpanID(), span.StartTimestamp())
		}
		for _, pair := range want[i].attributes {
			if got := span.Attributes().AsRaw()[string(pair.Key)]; got != pair.Value.AsInterface() {
				t.Errorf("%s: %s is %#v, want %#v", span.Name(), pair.Key, got, pair.Value.AsInterface())
			}
		}
	}
}
