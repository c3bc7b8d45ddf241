//go:build amd64 || arm64

package confine

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Everything in this file runs in cloned processes, which have no Go runtime
// behind them. It must not allocate, grow the stack or store a pointer, and its
// frames must fit the linker's limit for that in a debugger's build too (-N -l).

// perform makes a program's calls from next on, and never returns.
//
//go:nosplit
//go:norace
//go:nocheckptr
func perform(p *program, stage, next int) {
	for ; next < len(p.calls); next++ {
		c, n := &p.calls[next], &p.stages[stage].note
		var errno syscall.Errno
		if c.number < callSupervise {
			_, _, errno = syscall.RawSyscall6(c.number, c.args[0], c.args[1], c.args[2], c.args[3], c.args[4], c.args[5])
		} else if pid := p.clone(c.args[0], stage+1, next+1); pid == 0 {
			stage++
		} else if pid < 0 {
			errno = syscall.Errno(-pid)
		} else if c.number == callSupervise {
			p.supervise(uintptr(pid), n)
			break
		} else {
			n.tell(c.setup, notePID, int32(pid))
			break
		}
		if errno != 0 && !c.optional {
			n.errno = int32(errno)
			n.tell(c.setup, noteFailed, int32(next))
			break
		}
	}
	for {
		raw(unix.SYS_EXIT_GROUP, 0, 0, 0)
	}
}

// raw makes a system call and returns its result, which is -1 on failure.
//
//go:nosplit
//go:norace
func raw(number, a, b, c uintptr) int {
	result, _, _ := syscall.RawSyscall6(number, a, b, c, 0, 0, 0)
	return int(result)
}

//go:nosplit
//go:norace
//go:nocheckptr
func (n *note) tell(socket uintptr, kind, value int32) {
	n.kind, n.value = kind, value
	raw(unix.SYS_WRITE, socket, uintptr(unsafe.Pointer(n)), unsafe.Sizeof(*n))
}

// What init is told on its control socket. The socket's end, which comes when
// svm dies in any way, means orderKill.
const (
	orderTerminate = 't'
	orderKill      = 'k'
)

// supervise is the step's init process. It adopts orphans, waits until the
// command ends or it is told to stop, kills what is left and then reports.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *program) supervise(command uintptr, n *note) {
	buffer, status := uintptr(unsafe.Pointer(&p.buffer)), uintptr(unsafe.Pointer(&n.errno))
	raw(unix.SYS_CLOSE_RANGE, 0, p.control-1, 0)
	raw(unix.SYS_CLOSE_RANGE, p.control+1, lastFD, 0)
	p.sigchld = 1 << (unix.SIGCHLD - 1)
	signals := raw(unix.SYS_SIGNALFD4, ^uintptr(0), uintptr(unsafe.Pointer(&p.sigchld)), 8)
	p.polls[0] = unix.PollFd{Fd: int32(p.control), Events: unix.POLLIN}
	p.polls[1] = unix.PollFd{Fd: int32(signals), Events: unix.POLLIN}

	result, ending := int32(unix.SIGKILL), signals < 0
	for {
		pid := raw(unix.SYS_WAIT4, ^uintptr(0), status, unix.WNOHANG|unix.WALL)
		if pid < 0 {
			break
		}
		if pid == int(command) {
			result, ending = n.errno, true
		}
		if pid > 0 {
			continue
		}
		if ending {
			if !p.killChildren(command) {
				break
			}
			p.polls[0].Fd = -1
		}
		raw(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&p.polls)), 2, 0)
		if p.polls[1].Revents != 0 {
			raw(unix.SYS_READ, uintptr(signals), buffer, uintptr(len(p.buffer)))
		}
		if p.polls[0].Revents != 0 {
			if raw(unix.SYS_READ, p.control, buffer, 1) == 1 && p.buffer[0] == orderTerminate {
				raw(unix.SYS_KILL, -command, uintptr(unix.SIGTERM), 0)
				raw(unix.SYS_KILL, 0, uintptr(unix.SIGTERM), 0) // a follower is in init's group, and init blocks this
			} else {
				ending = true
			}
		}
	}
	n.tell(p.control, noteExited, result)
}

// killChildren kills init's children, whose own then become init's in turn.
// It reports whether it could find them.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *program) killChildren(command uintptr) bool {
	if raw(unix.SYS_GETPID, 0, 0, 0) == 1 { // of a pid namespace that holds only this step
		raw(unix.SYS_KILL, ^uintptr(0), uintptr(unix.SIGKILL), 0)
		return true
	}
	list := raw(unix.SYS_OPENAT, atCWD, p.children, unix.O_RDONLY)
	if list < 0 {
		raw(unix.SYS_KILL, -command, uintptr(unix.SIGKILL), 0)
		return false
	}
	for pid := uintptr(0); ; {
		size := raw(unix.SYS_READ, uintptr(list), uintptr(unsafe.Pointer(&p.buffer)), uintptr(len(p.buffer)))
		if size <= 0 {
			break
		}
		for i := 0; i < size && i < len(p.buffer); i++ {
			if digit := p.buffer[i] - '0'; digit <= 9 {
				pid = pid*10 + uintptr(digit)
			} else if pid != 0 {
				raw(unix.SYS_KILL, -pid, uintptr(unix.SIGKILL), 0) // its group, if it leads one
				raw(unix.SYS_KILL, pid, uintptr(unix.SIGKILL), 0)
				pid = 0
			}
		}
	}
	raw(unix.SYS_CLOSE, uintptr(list), 0, 0)
	return true
}
