//! The `levelmod` program.

fn main() -> std::process::ExitCode {
    levelmod::run(std::env::args_os())
}
