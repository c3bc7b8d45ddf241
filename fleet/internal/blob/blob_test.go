package blob

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/svm/svm/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// keeps is what the fleet needs of any store.
func keeps(t *testing.T, s *Store) {
	ctx := t.Context()
	for _, size := range []int{0, 10, inMemory, 20 << 20} {
		data := make([]byte, size)
		must(rand.NewChaCha8([32]byte{}).Read(data))
		h := must(s.Put(ctx, bytes.NewReader(data)))
		if h != must(Hash(bytes.NewReader(data))) || !bytes.Equal(must(s.Get(ctx, h)), data) || must(s.Put(ctx, bytes.NewReader(data))) != h {
			t.Errorf("%d bytes did not come back", size)
		}
	}
	refuses := func(h Handle, why string) {
		t.Helper()
		if err := s.GetValue(ctx, h, new(string)); err == nil || !strings.Contains(err.Error(), why) || Unreachable(err) {
			t.Errorf("got %v, want a lasting error that says %q", err, why)
		}
	}
	h := must(s.PutValue(ctx, "text"))
	if err := s.put(ctx, h.key(), strings.NewReader("other"), 5); err != nil {
		t.Fatal(err)
	}
	refuses(h, "does not match its hash")
	refuses(Handle(strings.Repeat("0", 64)), "is missing")
	refuses("../x", "not named by a hash")
	refuses(must(s.Put(ctx, strings.NewReader(`{"format":2,"value":[]}`))), "has format 2")
	refuses(must(s.Put(ctx, strings.NewReader(`text`))), "not what a run names")

	if must(s.Marked(ctx, "m")) || s.Mark(ctx, "m") != nil || !must(s.Marked(ctx, "m")) {
		t.Error("a mark is not seen just when it is set")
	}
}

func TestFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	if _, err := Open(t.Context(), dir); err == nil {
		t.Error("a missing folder was opened")
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	s := must(Open(t.Context(), dir))
	keeps(t, s)
	os.RemoveAll(dir)
	if _, err := s.Marked(t.Context(), "m"); !Unreachable(err) {
		t.Errorf("a store that is gone says that a mark is not set: %v", err)
	}
}

func useS3(t *testing.T, endpoint string) {
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": endpoint, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "only-for-tests", "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
}

func TestS3(t *testing.T) {
	testenv.Need(t, "weed")
	dir := t.TempDir()
	args := []string{
		"server", "-s3", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0",
		"-master.volumeSizeLimitMB=64", "-master.raftHashicorp", "-master.electionTimeout=500ms", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(dir, "f"), "-s3.localSocket=" + filepath.Join(dir, "s"),
	}
	var listeners []net.Listener
	for _, part := range []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"} {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		listeners, args = append(listeners, l), append(args, fmt.Sprintf("-%s=%d", part, l.Addr().(*net.TCPAddr).Port))
	}
	for _, l := range listeners {
		l.Close()
	}
	useS3(t, "http://"+listeners[0].Addr().String())
	server := exec.CommandContext(t.Context(), "weed", args...)
	server.Dir = dir
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it was killed

	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		b, err := openBucket(t.Context(), "runs/fleet")
		if err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
		_ = b.client.MakeBucket(t.Context(), "runs", minio.MakeBucketOptions{}) // until the server is up
	}
	keeps(t, must(Open(t.Context(), "s3://runs/fleet")))
	if _, err := Open(t.Context(), "s3://other"); err == nil {
		t.Error("a missing bucket was opened")
	}
}

// A mark that cannot be read must not pass for one that is not set: that would repeat an effect.
func TestRefusalIsNoAnswer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "marks") {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	useS3(t, server.URL)
	if _, err := must(Open(t.Context(), "s3://runs")).Marked(t.Context(), "m"); !Unreachable(err) {
		t.Errorf("got %v", err)
	}
}
