//go:build amd64 || arm64

package confine

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A guard answers the system calls that a step's seccomp filter hands to svm.
//
// Mounts and Landlock cannot protect a path that does not exist yet, so the
// guard takes every call that changes a file. It never lets such a call go on
// after a look at its path, since another thread could swap the path in between.
// It copies the arguments, decides, and performs the call itself.
type guard struct {
	*system
	view     *view
	witness  Witness
	init     int
	listener int
	root     int      // the step's root folder
	outputs  []fileID // the files that the step was given to write to

	ended   int // an eventfd, set when the step has ended
	working sync.WaitGroup
	mu      sync.Mutex
	refused []Refusal
}

func idOf(stat *unix.Stat_t) fileID { return fileID{stat.Dev, stat.Ino} }

// startGuard takes over the listener and the root that the step sent.
func startGuard(s *system, v *view, w Witness, init int, sent, files []int) (*guard, error) {
	ended, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		closeFDs(sent...)
		return nil, err
	}
	if len(sent) != 2 {
		closeFDs(append(sent, ended)...)
		return nil, errors.New("the command was ended while it was being confined")
	}
	g := &guard{system: s, view: v, witness: w, init: init, listener: sent[0], root: sent[1], ended: ended}
	if w == nil {
		g.witness = nobody{}
	}
	for _, fd := range files {
		var stat unix.Stat_t
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err == nil && flags&unix.O_ACCMODE != unix.O_RDONLY && unix.Fstat(fd, &stat) == nil {
			g.outputs = append(g.outputs, idOf(&stat))
		}
	}
	// Since Linux 6.6 this switches between caller and guard on one processor.
	_ = unix.IoctlSetInt(g.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	g.working.Go(g.serve)
	return g, nil
}

// stop returns the refusals, once no call is being performed any more.
func (g *guard) stop() []Refusal {
	one := uint64(1)
	_, _ = unix.Write(g.ended, bytesOf(&one)) // an eventfd takes this
	g.working.Wait()
	closeFDs(g.listener, g.root, g.ended)
	return g.refused
}

// A request is one system call that waits for its answer.
type request struct {
	*guard
	notification
	opened []int // closed when the call is answered
}

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	pid, _ uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// Outcomes of a handler, beside success and an error number.
var (
	errAnswered = errors.New("the call has been answered")
	errProceed  = errors.New("the kernel may perform the call")
)

// A deferred outcome is the rest of a call that may block, so that it must not hold up others.
type deferred func() error

func (deferred) Error() string { return "the call goes on in the background" }

func (g *guard) serve() {
	polls := []unix.PollFd{{Fd: int32(g.listener), Events: unix.POLLIN}, {Fd: int32(g.ended), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(polls, -1); err != nil {
			continue
		}
		if polls[0].Revents&unix.POLLIN == 0 || polls[1].Revents != 0 {
			return
		}
		r := &request{guard: g}
		if _, err := ioctl(g.listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &r.notification); err != nil {
			continue // the caller was interrupted
		}
		err := r.handle()
		var rest deferred
		if errors.As(err, &rest) {
			g.working.Go(func() { r.answer(rest()) })
		} else {
			r.answer(err)
		}
	}
}

// ioctl talks to a listener, whose lock any of the runtime's signals can interrupt.
func ioctl[T any](fd int, operation uintptr, argument *T) (int, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), operation, uintptr(unsafe.Pointer(argument)))
		switch {
		case errno == 0:
			return int(result), nil
		case errno != unix.EINTR || operation == unix.SECCOMP_IOCTL_NOTIF_RECV: // which is polled for again
			return 0, errno
		}
	}
}

func (r *request) handle() error {
	if call, ok := fileCalls()[r.number]; ok {
		return call(r)
	}
	switch r.number {
	case unix.SYS_CONNECT:
		return r.connect()
	case unix.SYS_BIND:
		return r.bind()
	}
	return r.checkTarget()
}

func (r *request) answer(err error) {
	defer closeFDs(r.opened...)
	response := struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: r.id}
	errno := unix.EIO
	switch {
	case errors.Is(err, errAnswered):
		return
	case errors.Is(err, errProceed):
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case err != nil:
		errors.As(err, &errno)
		response.errno = -int32(errno)
	}
	_, _ = ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response) // fails if the caller is gone
}

// descriptor is struct seccomp_notif_addfd.
type descriptor struct {
	id                         uint64
	flags, source, at, atFlags uint32
}

// give answers the call with a descriptor, which it closes here.
func (r *request) give(fd, flags int) error {
	// Installing and answering are two steps, so that this copy can be closed in
	// between: while it is open, executing the file fails as busy. A signal must
	// not come between them, or the caller would be left with a stray descriptor.
	add := descriptor{id: r.id, source: uint32(fd), atFlags: uint32(flags & unix.O_CLOEXEC)}
	if r.killable == 0 {
		add.flags = unix.SECCOMP_ADDFD_FLAG_SEND
	}
	number, err := r.install(&add)
	unix.Close(fd)
	if err != nil {
		return err
	}
	if r.killable != 0 {
		_, _ = ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &[3]uint64{r.id, uint64(number)}) // as in answer
	}
	return errAnswered
}

func (r *request) install(add *descriptor) (int, error) {
	return ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, add)
}

// waiting reports whether the caller still waits, and so still owns its process id.
func (r *request) waiting() bool {
	_, err := ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &r.id)
	return err == nil
}

// hold keeps a descriptor until the call is answered.
func (r *request) hold(fd int, err error) (int, error) {
	if err == nil {
		r.opened = append(r.opened, fd)
	}
	return fd, err
}

func (r *request) int(i int) int { return int(int32(r.args[i])) }

func (r *request) proc(name string) string { return "/proc/" + strconv.Itoa(int(r.pid)) + "/" + name }

// read copies the caller's memory.
func (r *request) read(address uint64, into []byte) error {
	if len(into) == 0 {
		return nil
	}
	n, err := unix.ProcessVMReadv(int(r.pid), []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}},
		[]unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	if err == nil && (n < len(into) || !r.waiting()) {
		return unix.EFAULT
	}
	return err
}

// readString copies a C string, in pieces that cross no page's end.
func (r *request) readString(address uint64) (string, error) {
	const piece = 512
	var text []byte
	for len(text) < unix.PathMax {
		next := make([]byte, piece-address%piece)
		if err := r.read(address, next); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(next, 0); end >= 0 {
			return string(append(text, next[:end]...)), nil
		}
		text, address = append(text, next...), address+uint64(len(next))
	}
	return "", unix.ENAMETOOLONG
}

func (g *guard) refuse(refusal Refusal) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refused) < maxRefusals && !slices.Contains(g.refused, refusal) {
		g.refused = append(g.refused, refusal)
	}
	return unix.EACCES
}

// procField returns a number from the first lines of a file of "Name: value" lines in /proc.
func procField(file, name string, base int) (int, error) {
	// The guard reads one for each file that is made, and os.ReadFile takes thrice the calls.
	fd, err := unix.Open(file, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	var text [512]byte
	size, err := unix.Read(fd, text[:])
	if err != nil {
		return 0, err
	}
	return field(string(text[:size]), name, base)
}

func field(text, name string, base int) (int, error) {
	_, value, _ := strings.Cut(text, "\n"+name+":")
	value, _, _ = strings.Cut(value, "\n")
	number, err := strconv.ParseInt(strings.Trim(value, " \tkB"), base, 64)
	return int(number), err
}
