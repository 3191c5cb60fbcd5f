//! The `lodscope` program.

fn main() -> std::process::ExitCode {
    // Mesa asks Wayland which GPU to prefer. Outside a desktop session that prints "error:
    // XDG_RUNTIME_DIR is invalid or not set", unless the variable is a path. No socket is under this one.
    if cfg!(target_os = "linux") && std::env::var_os(RUNTIME_DIR).is_none_or(|it| it.is_empty()) {
        #[expect(
            unsafe_code,
            reason = "no other thread has started, so none reads the environment"
        )]
        unsafe {
            std::env::set_var(RUNTIME_DIR, "/dev/null");
        }
    }
    lodscope::cli::main()
}

const RUNTIME_DIR: &str = "XDG_RUNTIME_DIR";
