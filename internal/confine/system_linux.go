//go:build amd64 || arm64

package confine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/svm/svm/ir"
	"golang.org/x/sys/unix"
)

// childrenFile lists the children of the thread that reads it.
const childrenFile = "/proc/thread-self/children"

// system is what the steps of one sandbox share on Linux.
type system struct {
	tier      Tier
	reason    string // why the tier is not Full
	abi       int    // Landlock's version, or 0 if it is not in use
	home, tmp string
	base      *view
	seccomp   clause
	spaces    *namespaces // nil without them
	network   *network
	// killable is the seccomp flag that keeps a signal from interrupting a call
	// that the guard is performing, or 0 before Linux 5.19.
	killable uintptr
	made     sync.Map // the paths of the repositories that this run made
	layers   *layers  // nil without an overlay

	templates templates
}

func newSystem(opts Options) (*system, error) {
	s := &system{tier: opts.Tier, home: opts.Home, tmp: opts.Tmp}
	if s.tier == Unconfined {
		return s, nil
	}
	if !kernelAtLeast(5, 14) {
		return nil, cannotConfine("Linux 5.14 or later is needed")
	}
	if _, err := os.Stat(childrenFile); err != nil {
		return nil, cannotConfine("the kernel does not list a process's children in /proc")
	}
	if kernelAtLeast(5, 19) {
		s.killable = unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	// The guard reads its callers' arguments as a debugger would.
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	level := strings.TrimSpace(string(scope))
	if level == "3" {
		return nil, cannotConfine("kernel.yama.ptrace_scope is 3")
	}
	base := make(chan *view, 1)
	go func() { base <- systemView(systemPaths()) }() // while the kernel makes the namespaces
	unwanted := errors.New("not asked for")
	noLandlock, noSpaces := unwanted, unwanted
	if s.tier != Namespaces {
		s.abi, noLandlock = landlockVersion()
		s.abi = min(s.abi, cmp.Or(opts.landlockLimit, s.abi))
	}
	if s.tier != Landlock {
		s.spaces, noSpaces = newNamespaces()
	}
	if level == "2" && noSpaces != nil && capabilities()&(1<<unix.CAP_SYS_PTRACE) == 0 {
		noLandlock = errors.New("alone, it needs kernel.yama.ptrace_scope below 2")
	}
	switch {
	case noLandlock == nil && noSpaces == nil:
		s.tier = Full
	case noSpaces == nil:
		s.tier, s.reason = Namespaces, fmt.Sprintf("no Landlock (%v)", noLandlock)
	case noLandlock == nil:
		s.tier, s.reason = Landlock, fmt.Sprintf("no namespaces (%v)", noSpaces)
	default:
		return nil, cannotConfine(fmt.Sprintf("no namespaces (%v) and no Landlock (%v)", noSpaces, noLandlock))
	}
	if opts.Tier != "" && opts.Tier != s.tier {
		s.spaces.close()
		return nil, cannotConfine(fmt.Sprintf("the tier %q is not available: %s", opts.Tier, cmp.Or(s.reason, "this is Linux")))
	}
	var err error
	if s.network, err = newNetwork(opts.Network, s.spaces); err != nil {
		s.spaces.close()
		return nil, cannotConfine(err)
	}
	s.seccomp, s.base = s.filter(), <-base
	return s, nil
}

func kernelAtLeast(major, minor int) bool {
	var name unix.Utsname
	var haveMajor, haveMinor int
	_ = unix.Uname(&name) // on failure the version reads as 0.0
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &haveMajor, &haveMinor)
	return haveMajor > major || haveMajor == major && haveMinor >= minor
}

func (s *system) close() {
	if s.network != nil {
		s.network.close()
	}
	go s.templates.close() // taking mounts down is slow, and nothing depends on it
	s.spaces.close()
	s.layers.close()
}

// systemPaths lists what programs need to run. /etc is listed piece by piece,
// since it also holds password hashes, host keys and registry tokens.
func systemPaths() []string {
	paths := strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store
		/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ssl/ca-bundle.pem /var/lib/ca-certificates
		/etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf /etc/pki/ca-trust /etc/maven/m2.conf
		/var/cache/fontconfig /var/lib/texmf /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage`)
	for _, name := range strings.Fields(`alternatives ca-certificates crypto-policies fonts group hosts ld.so.cache
		libreoffice localtime magic mime.types nsswitch.conf os-release passwd perl protocols R services terminfo texmf`) {
		paths = append(paths, "/etc/"+name)
	}
	entries, _ := os.ReadDir("/etc")
	for _, entry := range entries {
		for _, prefix := range []string{"python", "java", "ImageMagick", "ld-musl"} {
			if strings.HasPrefix(entry.Name(), prefix) {
				paths = append(paths, "/etc/"+entry.Name())
			}
		}
	}
	return paths
}

// devices are the device files that every child has.
func devices() []string {
	return []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
}

// view returns a child's view, with the parts that are particular to Linux.
func (s *system) view(spec Spec) *view {
	v := newView(s.base, spec.Paths, spec.Dir, s.home, s.tmp)
	// Containers often keep a project in /usr/src, which is no part of the system.
	if v.look("/usr/src").isDir && v.at("/usr/src").path == "/usr" {
		v.set(rule{path: "/usr/src", access: absent, isDir: true})
	}
	if v.at("/sys").access == writable {
		v.rules["/sys"] = rule{path: "/sys", access: readable, source: "/sys", isDir: true}
	}
	v.set(rule{path: "/dev", access: hidden, isDir: true})
	v.set(rule{path: "/proc", access: readable, source: "/proc", isDir: true})
	for _, device := range devices() {
		v.rules[device] = rule{path: device, access: readable, source: device}
	}
	if s.spaces != nil {
		v.addMounts(s.tmp, v.canonical(spec.Dir))
	}
	return v
}

// A step is a process tree under an init of ours.
type step struct {
	init    stage
	control *os.File
	guard   *guard // nil if unconfined
}

func (s *system) start(spec Spec, files []*os.File) (child, error) {
	defer runtime.KeepAlive(files)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[1])
	st := &step{control: os.NewFile(uintptr(pair[0]), "control")}
	l := &launchPlan{system: s, spec: spec, control: pair[1], ruleset: -1, mounts: -1}
	for _, f := range files {
		l.files = append(l.files, int(f.Fd()))
	}
	err = l.prepare()
	for _, fd := range []int{l.ruleset, l.mounts} {
		if fd >= 0 {
			defer unix.Close(fd)
		}
	}
	var sent []int
	if err == nil {
		st.init, sent, err = launch(0, l.program)
	}
	if err == nil && s.tier != Unconfined {
		if st.guard, err = startGuard(s, l.view, spec.Witness, st.init.pid, sent, l.files); err != nil {
			go st.init.reap()
		}
	}
	if err != nil {
		st.control.Close()
		return nil, explainStart(err, spec)
	}
	return st, nil
}

func explainStart(err error, spec Spec) error {
	var failed *callError
	var known *ir.Error
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.ENOMEM), errors.Is(err, unix.EMFILE):
		return ir.Errorf(ir.ELimit, "the system has no room for the command: %v", err)
	case !errors.As(err, &failed):
	case failed.call.number == unix.SYS_EXECVE:
		return cannotRun(spec.Args[0], failed.errno)
	case failed.call.number == unix.SYS_CHDIR:
		return ir.Errorf(ir.EEnvPathMissing, "cannot enter the working folder %s: %v", spec.Dir, failed.errno)
	}
	return cannotConfine(err)
}

func (st *step) wait() Result {
	n := note{value: int32(unix.SIGKILL)} // stands if init itself was killed
	_, _ = st.control.Read(bytesOf(&n))
	st.control.Close()
	// Taking the namespaces down is slow, and nothing depends on it.
	go st.init.reap()
	status := syscall.WaitStatus(n.value)
	result := Result{Code: status.ExitStatus()}
	if status.Signaled() {
		result.Code = 128 + int(status.Signal())
	}
	if st.guard != nil {
		result.Refused = st.guard.stop()
	}
	return result
}

// An order fails only if the step has ended.
func (st *step) terminate() { _, _ = st.control.Write([]byte{orderTerminate}) }
func (st *step) kill()      { _, _ = st.control.Write([]byte{orderKill}) }
