//! The `afterswing` command.

fn main() -> std::process::ExitCode {
    afterswing::cli::main()
}
