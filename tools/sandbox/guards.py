"""What confines a native program: Landlock for files, and seccomp for everything else."""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import sys
import sysconfig
import termios
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import pyseccomp as seccomp
from landlock import FSAccess, Ruleset

from .workspace import TEMPORARY, WORK

SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /etc/ld.so.cache /usr/share/zoneinfo /dev/urandom"
# Landlock doesn't cover chmod, chown, utime or xattr, nor truncate on older kernels, so none is here.
SYSCALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir rename renameat renameat2 unlink unlinkat rmdir
    brk mmap mremap munmap mprotect madvise
    futex set_robust_list rseq sched_yield sched_getaffinity exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid gettid getuid geteuid getgid getegid getrandom getrlimit uname sysinfo
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom getsockname
"""
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
CAPABILITY_VERSION_3 = 0x20080522

libc = ctypes.CDLL(None, use_errno=True)


class Guards:
    """Worked out once, then applied in each program's process."""

    def __init__(self, packages: list[str], package_folders: list[str]) -> None:
        python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.base_prefix}/lib64"]
        read = FSAccess.READ_FILE | FSAccess.READ_DIR
        self.access = dict.fromkeys(package_folders, FSAccess.READ_DIR)
        for path in map(Path, [*SYSTEM.split(), *python, *packages]):
            if path.exists():
                self.access[str(path)] = read if path.is_dir() else FSAccess.READ_FILE
        self.access[os.devnull] = FSAccess.READ_FILE | FSAccess.WRITE_FILE
        self.access[WORK] = self.access[TEMPORARY] = FSAccess.all() & ~FSAccess.EXECUTE
        self.filter = _compile_filter()

    def apply(self) -> None:
        """Confine this process for good to the program's two folders, which are in the current one."""
        # Root keeps its user id, but none of its powers.
        _check(libc.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()))
        _check(libc.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)))
        ctypes.set_errno(0)  # The landlock package takes a stale errno for a failure.
        rules = Ruleset()
        for path, access in self.access.items():
            rules.allow(path, rules=access)
        rules.apply()
        os.close(rules._fd)
        program = _FilterProgram(len(self.filter) // 8, self.filter)
        _check(libc.prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), ctypes.byref(program)))

    def hide_unreadable_modules(self) -> None:
        """Done before any package is preloaded, or pandas would come to rely on one such as pyarrow."""
        readable = {path for path, access in self.access.items() if access & FSAccess.READ_FILE}
        _ReadableModules.readable = tuple(f"{path}/" for path in readable)
        _ReadableModules.folders = tuple(f"{path}/" for path in self.access.keys() - readable)
        sys.meta_path[sys.meta_path.index(PathFinder)] = _ReadableModules


class _FilterProgram(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))


class _ReadableModules(PathFinder):
    """Makes a package that may not be read look absent, as optional imports expect."""

    readable: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        origin = f"{spec and spec.origin}/"
        if not origin.startswith(cls.folders) or origin.startswith(cls.readable):
            return spec
        # An attached file may have the same name.
        others = [folder for folder in path or sys.path if not f"{folder}/".startswith(cls.folders)]
        return super().find_spec(fullname, others, target)


def _compile_filter() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    def allow(name: str, *conditions: seccomp.Arg) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    def equal(argument: int, value: int, mask: int = (1 << 64) - 1) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in SYSCALLS.split():
        allow(name)
    # Threads, but no processes. A filter can't see clone3's flags; told it is missing, libc uses clone.
    allow("clone", equal(0, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # Before Linux 6.2, Landlock lets a file be emptied by opening it for reading with O_TRUNC.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, equal(flags, 0, os.O_TRUNC))
        allow(name, equal(flags, os.O_WRONLY, os.O_ACCMODE))
        allow(name, equal(flags, os.O_RDWR, os.O_ACCMODE))
    # Only folders that the supervisor can measure and remove.
    allow("mkdir", equal(1, 0o700, 0o700))
    allow("mkdirat", equal(2, 0o700, 0o700))
    # asyncio needs a connected pair. Unlike a datagram socket, it can't be aimed anywhere else.
    allow("socketpair", equal(0, socket.AF_UNIX), equal(1, socket.SOCK_STREAM, 0xF))
    # Not F_SETOWN and its kin, which send signals.
    for command in ("GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK", "DUPFD_CLOEXEC"):
        allow("fcntl", equal(1, getattr(fcntl, f"F_{command}")))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", equal(1, request))
    allow("prlimit64", equal(0, 0), equal(2, 0))  # Reads its own limits.

    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as compiled:
        with os.fdopen(writer, "wb") as stream:
            rules.export_bpf(stream)
        return compiled.read()


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
