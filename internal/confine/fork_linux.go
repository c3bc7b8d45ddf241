//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Namespaces and mounts have to be set up between fork and exec, where os/exec
// has no hook, and executing svm again for it costs more than all the rest. So
// the set-up is written down as a list of system calls, and a bare clone of
// this thread performs them.

// A program is such a list.
type program struct {
	calls []call
	keep  []unsafe.Pointer // what the calls point at
	// setup is the socket that failures are reported on, as the next call will
	// find it. control is the one that the init process is told things on.
	setup, control uintptr
	// nextFD is the descriptor that the next call to make one will get, since
	// the kernel hands out the lowest free one.
	nextFD uintptr

	// Each process that a program passes through is a stage: the first, init and
	// the command. The rest is room for init.
	stages [3]struct {
		note  note
		stack [4096]byte
	}
	polls    [2]unix.PollFd
	sigchld  uint64
	buffer   [512]byte
	children uintptr // the path of init's list of children
}

type call struct {
	number   uintptr
	args     [6]uintptr
	optional bool
	setup    uintptr
	what     string
}

// Calls that are not the kernel's.
const (
	callHandOver  = ^uintptr(iota) // fork a sibling with these flags, which goes on, and exit
	callSupervise                  // fork a child, which goes on, and be its init
)

// A note is a message from a stage.
type note struct{ kind, value, errno int32 }

const (
	noteFailed = iota // value is the index of the call
	notePID
	noteFiles
	noteExited // value is the wait status
)

func (p *program) add(what string, number uintptr, args ...uintptr) *call {
	c := call{number: number, setup: p.setup, what: what}
	copy(c.args[:], args)
	p.calls = append(p.calls, c)
	return &p.calls[len(p.calls)-1]
}

// open adds a call that makes a descriptor, and returns it.
func (p *program) open(what string, number uintptr, args ...uintptr) uintptr {
	p.add(what, number, args...)
	p.nextFD++
	return p.nextFD - 1
}

// closeFrom closes fd and all above it.
func (p *program) closeFrom(fd uintptr) {
	p.add("close descriptors", unix.SYS_CLOSE_RANGE, fd, lastFD)
	p.nextFD = fd
}

const (
	lastFD = 1<<32 - 1
	atCWD  = ^uintptr(-unix.AT_FDCWD - 1)
)

// pointer returns the address of a value that lives as long as the program.
func pointer[T any](p *program, value *T) uintptr {
	p.keep = append(p.keep, unsafe.Pointer(value))
	return uintptr(unsafe.Pointer(value))
}

func (p *program) text(s string) uintptr { return pointer(p, &append([]byte(s), 0)[0]) }

func (p *program) texts(list []string) uintptr {
	addresses := make([]uintptr, len(list)+1)
	for i, s := range list {
		addresses[i] = p.text(s)
	}
	return pointer(p, &addresses[0])
}

// newProgram begins a program whose descriptors are inherit, then the setup
// socket and then private, and no others. Only the first survive exec.
func newProgram(setup int, inherit, private []int) *program {
	p := &program{setup: uintptr(setup), calls: make([]call, 0, 160)}
	fds := slices.Concat(inherit, []int{setup}, private)
	// Go by way of unused numbers, so that no descriptor overwrites another.
	spare := max(slices.Max(fds)+1, len(fds))
	for i, fd := range fds {
		p.add("pass descriptors", unix.SYS_DUP3, uintptr(fd), uintptr(spare+i))
	}
	p.setup = uintptr(spare + len(inherit))
	for i := range fds {
		var flags uintptr
		if i >= len(inherit) {
			flags = unix.O_CLOEXEC
		}
		p.add("pass descriptors", unix.SYS_DUP3, uintptr(spare+i), uintptr(i), flags)
	}
	p.setup = uintptr(len(inherit))
	p.closeFrom(uintptr(len(fds)))
	return p
}

// send passes descriptors to the parent.
func (p *program) send(fds ...uintptr) {
	var numbers []int
	for _, fd := range fds {
		numbers = append(numbers, int(fd))
	}
	rights := unix.UnixRights(numbers...)
	message := &unix.Msghdr{
		Iov:    &unix.Iovec{Base: (*byte)(unsafe.Pointer(&note{kind: noteFiles})), Len: uint64(unsafe.Sizeof(note{}))},
		Iovlen: 1, Control: &rights[0], Controllen: uint64(len(rights)),
	}
	p.add("send descriptors", unix.SYS_SENDMSG, p.setup, pointer(p, message))
}

// A callError is the failure of one of a program's calls.
type callError struct {
	call  call
	errno syscall.Errno
}

func (e *callError) Error() string { return fmt.Sprintf("cannot %s: %v", e.call.what, e.errno) }

// launch builds a program around a setup socket and runs it in a process cloned
// with flags, until it has executed something, begun to supervise or ended. It
// returns the process that is left to reap and the descriptors that were sent.
func launch(flags uintptr, build func(setup int) *program) (left stage, fds []int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return stage{}, nil, err
	}
	defer unix.Close(pair[0])
	p := build(pair[1])
	left.program = p
	left.pid, err = p.fork(flags)
	unix.Close(pair[1])
	if err != nil {
		return stage{}, nil, fmt.Errorf("cannot start a process: %w", err)
	}
	for {
		var n note
		control := make([]byte, unix.CmsgSpace(16))
		size, controlSize, _, _, readErr := unix.Recvmsg(pair[0], bytesOf(&n), control, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(readErr, unix.EINTR) {
			continue
		}
		if readErr != nil || size == 0 {
			break
		}
		switch n.kind {
		case noteFailed:
			err = &callError{p.calls[n.value], syscall.Errno(n.errno)}
		case notePID:
			go left.reap()
			left.pid = int(n.value)
		case noteFiles:
			if messages, _ := unix.ParseSocketControlMessage(control[:controlSize]); len(messages) == 1 {
				fds, _ = unix.ParseUnixRights(&messages[0])
			}
		}
	}
	if err != nil {
		go left.reap()
		closeFDs(fds...)
		return stage{}, nil, err
	}
	return left, fds, nil
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func closeFDs(fds ...int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

// A stage is a process that runs a program, whose memory it needs until it has ended.
type stage struct {
	pid     int
	program *program
}

func (s stage) reap() {
	defer runtime.KeepAlive(s.program)
	for {
		if _, err := unix.Wait4(s.pid, nil, 0, nil); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

//go:norace
func (p *program) fork(flags uintptr) (int, error) {
	// The clone must never enter one of the runtime's signal handlers.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	all, old := unix.Sigset_t{Val: [16]uint64{^uint64(0)}}, unix.Sigset_t{}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &old); err != nil {
		return 0, err
	}
	pid := p.clone(flags, 0, 0)
	if pid == 0 {
		perform(p, 0, 0)
	}
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil) // cannot fail where the first did not
	if pid < 0 {
		return 0, syscall.Errno(-pid)
	}
	return pid, nil
}
