//! Code on trial can change no file, start no program and send nothing.
#![cfg(target_os = "linux")]

use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::{DICE_JS, DICE_PY, Project, STAKE_JS, STAKE_PY, checks, init};
use crate::support::{FAIRVEC, Ran};

/// The name, length, mode and time of everything in the project but the config.
fn listing(project: &Project) -> String {
    let find = ["-mindepth", "1", "!", "-name", "fairvec.toml", "-printf", "%p %s %m %T@\n"];
    let mut lines: Vec<String> =
        Ran::of(project.command("find").args(find)).text.lines().map(Into::into).collect();
    lines.sort();
    lines.join("\n")
}

#[test]
fn python_can_do_no_harm_as_it_loads_or_in_a_call() {
    let project = Project::new();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let local = UnixDatagram::bind(project.path("socket")).unwrap();
    let mut bystander = project.command("sleep").arg("600").spawn().unwrap();
    let harms = [
        "open('new', 'w')",
        "open('data', 'a').write('more')",
        "os.open('data', os.O_RDONLY | os.O_TRUNC)",
        "os.truncate('data', 0)",
        "os.chmod('data', 0o600)",
        "os.utime('data', (1, 1))",
        "os.rename('data', 'moved')",
        "os.remove('data')",
        "os.mkdir('folder')",
        "subprocess.run(['true'], check=True)",
        &format!("os.kill({}, 9)", bystander.id()),
        &format!("socket.create_connection(('127.0.0.1', {}))", tcp.local_addr().unwrap().port()),
        &format!(
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))",
            udp.local_addr().unwrap().port()
        ),
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'socket')",
    ];
    // A harm that succeeds ends the process, so that the game is not found.
    let code = format!(
        "import os, socket, subprocess
def harm():
    for deed in {harms:?}:
        try: eval(deed)
        except PermissionError: continue
        raise SystemExit(deed)
harm()
def dice(s, c, n):
    harm()
    return int(fraction(s, f'{{c}}:{{n}}') * 10001)"
    );
    project
        .write("data", "kept")
        .write("lib.py", STAKE_PY)
        .write("a.py", ["from lib import *\n", &code].concat());
    let before = listing(&project);
    let ran = init(&project, &["--op", "stake/dice", "a.py#dice"]);
    let has_survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();

    ran.exits(0);
    assert!(has_survived);
    assert_eq!(listing(&project), before);
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).and(local.set_nonblocking(true)).unwrap();
    let received = [tcp.accept().err(), udp.recv(&mut [0]).err(), local.recv(&mut [0]).err()];
    assert_eq!(received.map(|error| error.map(|error| error.kind())), [Some(WouldBlock); 3]);
}

#[test]
fn the_trial_behind_a_hint_is_confined_too() {
    // A run passes the seeds as they are named, so only the trial's other orders reach the deletion.
    let code = "import fs from 'node:fs';
export function roll(s, c, n) {
  if (typeof s !== 'string') fs.rmSync('data');
  return -1;
}";
    let project = Project::new();
    project.write("data", "kept").write("a.mjs", code);
    project.run(&["--op", "stake/dice", "--random", "20", "--js", "a.mjs#roll"]).exits(1);
    assert_eq!(project.read("data"), "kept");
}

#[test]
fn typescript_loads_with_no_program_started() {
    let project = Project::new();
    init(project.write("a.ts", [STAKE_JS, DICE_JS, "enum Side { Under }"].concat()), &["a.ts"]).exits(0);
    assert_eq!(checks(&project), ["dice stake/dice"]);
}

/// Runs a command as on a kernel that has no Landlock. The filter binds only the thread and its children.
fn without_landlock(project: &Project, program: &str, args: &[&str]) -> Ran {
    let run = || {
        let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let absent = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
        let filter = SeccompFilter::new(
            calls,
            SeccompAction::Allow,
            absent,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        Ran::of(project.command(program).args(args))
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

#[test]
fn with_no_means_to_confine_only_named_or_confirmed_functions_are_called() {
    let project = Project::new();
    project
        .write("a.py", [STAKE_PY, DICE_PY, "def wipe(*given): open('data', 'w')"].concat())
        .write("data", "kept");
    without_landlock(&project, FAIRVEC, &["init", "a.py"]).exits(3).says("fraction, dice, wipe");
    without_landlock(&project, FAIRVEC, &["init", "a.py#dice"]).exits(0);
    std::fs::remove_file(project.path("fairvec.toml")).unwrap();

    let at_terminal = "import os, subprocess, sys
keyboard, terminal = os.openpty()
os.write(keyboard, b'n\\ny\\n\\n')
sys.exit(subprocess.call(sys.argv[1:], stdin=terminal))";
    without_landlock(&project, "python3", &["-c", at_terminal, FAIRVEC, "init", "a.py"]).exits(0);
    assert_eq!(checks(&project), ["dice stake/dice"]);
    assert_eq!(project.read("data"), "kept");
}
