//! The `pianolog` program.

fn main() -> std::process::ExitCode {
    pianolog::run_command_line()
}
