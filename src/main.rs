//! The `rigplan` command.

fn main() -> std::process::ExitCode {
    rigplan::cli::main()
}
