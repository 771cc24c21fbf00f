//! Commands as they are typed in zsh and PowerShell, and text as a Windows code page reads it.
#![cfg(unix)]

use std::path::Path;

use crate::support::{FAIRVEC, Project, Ran};

const ZSH: [&str; 5] = ["zsh", "-f", "-o", "extendedglob", "-c"];
const POWERSHELL: [&str; 3] = ["pwsh", "-NoProfile", "-Command"];

const COMMIT: &str = "import hashlib, sys
def commit(seed): return hashlib.sha256(seed.encode()).hexdigest()
def wrong(seed): return commit(seed + 'x')
if __name__ == '__main__': print(commit(sys.argv[1] if sys.argv[1:] else input()))";

fn typed(project: &Project, shell: &[&str], line: &str) -> Ran {
    let path =
        format!("{}:{}", Path::new(FAIRVEC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    Ran::of(project.command(shell[0]).args(&shell[1..]).arg(line).env("PATH", path))
}

#[test]
fn the_command_that_repeats_a_finding_can_be_pasted() {
    let project = Project::new();
    let ran = project.write("fair.py", COMMIT).run(&["--op", "stake/commit", "--py", "fair.py#wrong"]);
    let repeat = ran.exits(1).json["findings"][0]["example"]["repeat"].as_str().unwrap();
    for shell in [&ZSH[..], &POWERSHELL] {
        typed(&project, shell, repeat).exits(1).says("1 diverged");
    }
}

#[test]
fn powershell_passes_a_quoted_placeholder_and_a_bare_one_is_explained() {
    let project = Project::new();
    project.write("fair.py", COMMIT);
    let line =
        |placeholder| format!("fairvec run --op stake/commit --random 0 -- python3 fair.py {placeholder}");
    typed(&project, &POWERSHELL, &line("'{server_seed}'")).exits(0).says("0 diverged");
    typed(&project, &POWERSHELL, &line("{server_seed}")).says("put each placeholder in quotes");
}

#[test]
fn a_right_verifier_that_reads_stdin_in_a_code_page_is_not_blamed() {
    const DICE: &str = "import hmac
digest = hmac.digest(input().encode(), f'{input()}:{input()}:0'.encode(), 'sha256')
print(int.from_bytes(digest[:4], 'big') * 10001 >> 32)";
    let project = Project::new();
    project.write("dice.py", DICE);
    let options =
        ["--op", "stake/dice", "--random", "0", "--stdin", r"{server_seed}\n{client_seed}\n{nonce}"];
    let command = ["--", "env", "PYTHONIOENCODING=cp1252", "python3", "dice.py"];
    project.run(&[&options[..], &command].concat()).exits(0).says("code page garbles");
}
