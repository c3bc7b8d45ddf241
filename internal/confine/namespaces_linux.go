//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// namespaces are those that a run's steps share. Descriptors keep them alive,
// so no process has to. Each step adds its own for mounts and processes.
type namespaces struct {
	fds    []int // user (unless svm is privileged), network and IPC
	socket int   // a TCP socket inside them, for the proxy
}

func newNamespaces() (*namespaces, error) {
	flags := uintptr(unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWNS | unix.CLONE_NEWPID)
	names := []string{"net", "ipc"}
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_NET_ADMIN | 1<<unix.CAP_SYS_CHROOT
	if capabilities()&needed != needed {
		flags |= unix.CLONE_NEWUSER
		names = append([]string{"user"}, names...)
	}
	fds, err := fetch(flags, len(names)+1, nil, func(p *program) (fds []uintptr) {
		if flags&unix.CLONE_NEWUSER != 0 {
			p.writeFile("/proc/self/setgroups", "deny")
			p.writeFile("/proc/self/uid_map", fmt.Sprintf("%d %[1]d 1", os.Geteuid()))
			p.writeFile("/proc/self/gid_map", fmt.Sprintf("%d %[1]d 1", os.Getegid()))
		}
		// Containers and AppArmor may allow namespaces but not mounts in them.
		// Find that out now, while another tier can still be chosen.
		p.isolateMounts()
		p.closeFrom(p.freshMount("proc", 0))
		for _, name := range names {
			fds = append(fds, p.open("open a namespace", unix.SYS_OPENAT, atCWD, p.text("/proc/self/ns/"+name), unix.O_RDONLY))
		}
		return append(fds, p.socket(unix.AF_INET))
	})
	if err != nil {
		return nil, err
	}
	n := &namespaces{fds: fds[:len(names)], socket: fds[len(names)]}
	loopback, _ := unix.NewIfreq("lo") // fails only for a long name
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(n.socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		n.close()
		return nil, fmt.Errorf("cannot bring up the loopback interface: %w", err)
	}
	return n, nil
}

// fetch runs a short program and returns the count descriptors that it makes.
func fetch(flags uintptr, count int, private []int, build func(*program) []uintptr) ([]int, error) {
	left, fds, err := launch(flags, func(setup int) *program {
		p := newProgram(setup, nil, private)
		p.send(build(p)...)
		p.closeFrom(0) // so that the parent need not wait for the exit
		return p
	})
	if err != nil {
		return nil, err
	}
	go left.reap()
	if len(fds) != count {
		closeFDs(fds...)
		return nil, errors.New("the process that sets up namespaces was ended")
	}
	return fds, nil
}

func (p *program) writeFile(path, content string) {
	fd := p.open("open "+path, unix.SYS_OPENAT, atCWD, p.text(path), unix.O_WRONLY)
	p.add("write "+path, unix.SYS_WRITE, fd, p.text(content), uintptr(len(content)))
	p.closeFrom(fd)
}

func (p *program) socket(family int) uintptr {
	return p.open("make a socket", unix.SYS_SOCKET, uintptr(family), unix.SOCK_STREAM)
}

func (n *namespaces) descriptors() []int {
	if n == nil {
		return nil
	}
	return n.fds
}

// join enters the namespaces, whose descriptors must be the program's last.
func (n *namespaces) join(p *program) { p.join(len(n.fds)) }

// join enters the namespaces that the program's last count descriptors stand for.
func (p *program) join(count int) {
	first := p.nextFD - uintptr(count)
	for fd := first; fd < p.nextFD; fd++ {
		p.add("join the run's namespaces", unix.SYS_SETNS, fd, 0)
	}
	p.closeFrom(first)
}

// newSocket returns a TCP socket on the run's network.
func (n *namespaces) newSocket(family int) (int, error) {
	fds, err := fetch(0, 1, n.fds, func(p *program) []uintptr {
		n.join(p)
		return []uintptr{p.socket(family)}
	})
	if err != nil {
		return -1, err
	}
	return fds[0], nil
}

func (n *namespaces) close() {
	if n != nil {
		closeFDs(n.fds...)
		closeFDs(n.socket)
	}
}
