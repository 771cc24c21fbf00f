//! Landlock limits what a process may write and execute. Seccomp refuses what Landlock does not cover.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope, path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// System calls that are refused whatever their arguments.
#[rustfmt::skip]
const REFUSED: &[i64] = &[
    // The network, local sockets, and other ways to reach a process.
    libc::SYS_socket, libc::SYS_kill, libc::SYS_tkill, libc::SYS_rt_sigqueueinfo, libc::SYS_pidfd_send_signal,
    libc::SYS_mq_open, libc::SYS_mq_unlink, libc::SYS_msgsnd, libc::SYS_msgctl, libc::SYS_shmat, libc::SYS_shmctl,
    libc::SYS_semop, libc::SYS_semtimedop, libc::SYS_semctl,
    // A file's mode, owner, times and attributes. Landlock covers a file's length only from Linux 6.2.
    libc::SYS_fchmod, libc::SYS_fchmodat, libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_utimensat,
    libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr, libc::SYS_removexattr, libc::SYS_lremovexattr,
    libc::SYS_fremovexattr, libc::SYS_truncate,
    // fchmodat2, setxattrat, removexattrat and file_setattr, which libc does not name on every architecture.
    452, 463, 466, 469,
    // These calls take their arguments in memory, which a seccomp filter cannot inspect.
    libc::SYS_io_uring_setup, libc::SYS_openat2,
    // A copy of the runtime in a session of its own would survive the killing of the process group.
    libc::SYS_setsid,
];

/// Older forms of the refused calls, which only x86-64 has.
#[cfg(target_arch = "x86_64")]
const REFUSED_OLD: &[i64] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const REFUSED_OLD: &[i64] = &[];

/// From now on, this thread and its children can start only `programs`, and write only below `writable`.
pub fn restrict_thread(programs: &[PathBuf], writable: &[&Path]) -> io::Result<()> {
    restrict_files(programs, writable).and_then(|()| restrict_calls()).map_err(io::Error::other)
}

fn restrict_files(programs: &[PathBuf], writable: &[&Path]) -> Outcome {
    let changes = AccessFs::from_write(ABI::V5);
    let loaders = programs.iter().filter_map(|program| loader_of(program));
    let status = Ruleset::default()
        .handle_access(changes | AccessFs::Execute)?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(programs.iter().cloned().chain(loaders), AccessFs::Execute))?
        .add_rules(path_beneath_rules(writable.iter().chain([&Path::new("/dev/null")]), changes))?
        .restrict_self()?;
    // Partial enforcement is enough: the system call filter covers what Landlock's first version lacks.
    if status.ruleset == RulesetStatus::NotEnforced {
        Err("the kernel has no Landlock".into())
    } else {
        Ok(())
    }
}

fn restrict_calls() -> Outcome {
    let when = |argument: u8, mask: i32, value: i32| {
        let [mask, value] = [mask, value].map(|bits| u64::from(bits.cast_unsigned()));
        let test =
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(mask), value);
        SeccompRule::new(vec![test?]).map(|rule| vec![rule])
    };
    let mut refused: BTreeMap<_, _> =
        REFUSED.iter().chain(REFUSED_OLD).map(|&call| (call, Vec::new())).collect();
    // Runtimes use a socket pair as a pipe, but a datagram pair can also send to any local address.
    refused.insert(libc::SYS_socketpair, when(1, 0b110, libc::SOCK_DGRAM)?);
    // O_TRUNC empties even a file that is opened only for reading.
    let empties = |flags| when(flags, libc::O_TRUNC | libc::O_ACCMODE, libc::O_TRUNC);
    refused.insert(libc::SYS_openat, empties(2)?);
    #[cfg(target_arch = "x86_64")]
    refused.insert(libc::SYS_open, empties(1)?);

    let refusal = SeccompAction::Errno(libc::EACCES.cast_unsigned());
    let filter =
        SeccompFilter::new(refused, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

/// The dynamic loader that a 64-bit ELF program names. The kernel executes that file too.
fn loader_of(program: &Path) -> Option<PathBuf> {
    const PT_INTERP: u64 = 3;
    const PROGRAM_HEADER_LEN: u64 = 56;
    let file = File::open(program).ok()?;
    let field = |at: u64, len: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..len], at).ok().map(|()| u64::from_le_bytes(bytes))
    };
    let (table, count) = (field(0x20, 8)?, field(0x38, 2)?);
    let mut headers = (0..count).map(|nth| table.saturating_add(nth * PROGRAM_HEADER_LEN));
    let header = headers.find(|&header| field(header, 4) == Some(PT_INTERP))?;
    let mut path = [0; 1024];
    file.read_at(&mut path, field(header + 8, 8)?).ok()?;
    Some(OsStr::from_bytes(path.split(|&byte| byte == 0).next()?).into())
}
