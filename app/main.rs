//! The `lodscope` program.

fn main() -> std::process::ExitCode {
    lodscope::cli::main()
}
