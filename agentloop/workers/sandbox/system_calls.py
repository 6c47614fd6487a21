"""On Linux, the only system calls that a confined program may make.

Landlock does not stop a fork, a signal, a datagram or a change to a file's mode, and root ignores the limit
on processes and can raise the others. Whatever is not listed here fails as "Permission denied".
"""

import errno
import fcntl
import os

import pyseccomp
from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

_MEMORY = "brk mmap munmap mremap mprotect madvise futex"
_OPEN_FILES = "read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fstat ftruncate fsync"
_PATHS = "stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir"
_CHANGES = "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2"
_TIME = "clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep select pselect6"
_FACTS = "getpid gettid getuid geteuid getgid getegid getrusage getrandom sched_getaffinity sysinfo uname"
_ITSELF = "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall sched_yield exit exit_group"


def _only_computing() -> pyseccomp.SyscallFilter:
    calls = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EACCES))
    for name in " ".join((_MEMORY, _OPEN_FILES, _PATHS, _CHANGES, _TIME, _FACTS, _ITSELF)).split():
        calls.add_rule(ALLOW, name)
    # Before Linux 6.2, Landlock lets a file that may only be read be emptied as it is opened.
    for name, flags in (("open", 1), ("openat", 2)):
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for writing in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, writing))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    calls.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # reads a limit, and sets none
    return calls


ONLY_COMPUTING = _only_computing()
