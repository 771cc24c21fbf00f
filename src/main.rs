//! The `fairvec` command.

fn main() -> std::process::ExitCode {
    fairvec::cli::main()
}
