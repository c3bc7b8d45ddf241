//go:build amd64 || arm64

package confine

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A launchPlan is what it takes to start one step.
type launchPlan struct {
	*system
	spec    Spec
	files   []int
	control int

	view    *view // nil if unconfined
	ruleset int   // Landlock's, or -1
	mounts  int   // a namespace to copy, or -1
	path    string
	env     []string
}

func (l *launchPlan) prepare() (err error) {
	if l.tier == Unconfined {
		l.env = environment(l.spec.Env, l.home, l.tmp, "", "")
		l.path, err = findProgram(l.spec.Args[0], l.env, func(string) bool { return true })
		return err
	}
	l.view = l.system.view(l.spec)
	if err := l.layers.cover(l.view); err != nil {
		return err
	}
	tmp, sockets := l.tmp, l.tmp
	if l.view.at("/tmp").source == l.tmp {
		tmp = "/tmp"
		// Landlock's leave to use sockets in /tmp would reach the grants that are
		// mounted under it, and the host's sockets there. So give it to a subfolder.
		for _, r := range l.view.rules {
			if within(r.path, "/tmp") && (r.access == readable || r.access == writable) {
				tmp, sockets = "/tmp/.private", l.tmp+"/.private"
			}
		}
		if err := os.MkdirAll(sockets, 0o700); err != nil {
			return err
		}
	}
	l.env = environment(l.spec.Env, l.home, tmp, l.network.proxyAddress(), "localhost,127.0.0.1,::1")
	if l.path, err = findProgram(l.spec.Args[0], l.env, l.view.canRead); err == nil && l.spaces != nil {
		l.mounts, err = l.mountsFor(l.view, l.view.canonical(l.spec.Dir))
	}
	if err != nil || l.abi == 0 {
		return err
	}
	if l.ruleset, err = newRuleset(l.abi); err != nil {
		return err
	}
	if l.spaces == nil {
		return allowView(l.ruleset, l.view)
	}
	return allowSockets(l.ruleset, l.abi, l.home, sockets)
}

// program returns the calls that lead from a fork of svm to the command, by way
// of the init process that stays behind as its parent.
func (l *launchPlan) program(setup int) *program {
	private := []int{l.control}
	if l.ruleset >= 0 {
		private = append(private, l.ruleset)
	}
	spaces := l.spaces.descriptors()
	if l.mounts >= 0 {
		spaces = append(slices.Clip(spaces), l.mounts)
	}
	p := newProgram(setup, l.files, append(private, spaces...))
	p.control, p.children = p.setup+1, p.text(childrenFile)
	ruleset := p.control + 1
	if l.spaces != nil {
		p.join(len(spaces))
		p.add("make namespaces", callHandOver, unix.CLONE_PARENT|unix.CLONE_NEWNS|unix.CLONE_NEWPID)
		if l.mounts >= 0 {
			p.renewMounts(l.view)
		} else {
			p.mountView(l.view, l.base, l.view.canonical(l.spec.Dir), false)
		}
	}
	// Under its own name and session, init outlives a kill that is aimed at svm
	// and can then end the step. It has svm's memory, which the command cannot get
	// at: init has more capabilities, or is outside the command's Landlock domain.
	p.add("name init", unix.SYS_PRCTL, unix.PR_SET_NAME, p.text("step-init"))
	p.add("adopt orphans", unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 1)
	p.add("leave the session", unix.SYS_SETSID)
	p.add("start the command", callSupervise)

	// Only a namespace's init is safe from a signal to its own group.
	if !l.spec.Follower || l.spaces == nil {
		p.add("leave the session", unix.SYS_SETSID)
	}
	p.add("follow init", unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL))
	p.add("enter the working folder", unix.SYS_CHDIR, p.text(l.spec.Dir))
	if l.tier != Unconfined {
		l.restrict(p, ruleset)
	}
	zeros := pointer(p, new([4]uint64)) // the default action, and the empty set
	for signal := uintptr(1); signal <= 64; signal++ {
		p.add("reset signals", unix.SYS_RT_SIGACTION, signal, zeros, 0, 8).optional = true
	}
	p.add("unblock signals", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, zeros, 0, 8)
	p.add("run the command", unix.SYS_EXECVE, p.text(l.path), p.texts(l.spec.Args), p.texts(l.env))
	return p
}

func (l *launchPlan) restrict(p *program, ruleset uintptr) {
	p.add("forbid core dumps", unix.SYS_PRLIMIT64, 0, unix.RLIMIT_CORE, pointer(p, &unix.Rlimit{}))
	// With no new privileges, exec does not give root its capabilities back. The
	// one that is kept lets root read granted folders that belong to others.
	p.add("forbid new privileges", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	keep := capabilities() & (1 << unix.CAP_DAC_OVERRIDE)
	p.add("drop capabilities", unix.SYS_CAPSET, pointer(p, &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}),
		pointer(p, &[2]unix.CapUserData{{Effective: keep, Permitted: keep}}))
	if l.ruleset >= 0 {
		if l.spaces != nil { // the mounts have already settled what can be read
			root := p.open("open the root", unix.SYS_OPENAT, atCWD, p.text("/"), unix.O_PATH|unix.O_CLOEXEC)
			p.add("allow reading", unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH,
				pointer(p, &unix.LandlockPathBeneathAttr{Allowed_access: readRights, Parent_fd: int32(root)}))
		}
		p.add("apply Landlock", unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset)
	}
	listener := p.open("apply a seccomp filter with a listener", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|l.killable, pointer(p, &unix.SockFprog{Len: uint16(len(l.seccomp)), Filter: &l.seccomp[0]}))
	p.send(listener, p.open("open the root", unix.SYS_OPENAT, atCWD, p.text("/"), unix.O_PATH|unix.O_CLOEXEC))
}

// capabilities returns the first 32 of this process's effective capabilities.
func capabilities() uint32 {
	var data [2]unix.CapUserData
	_ = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &data[0]) // none, on failure
	return data[0].Effective
}
