//! The `afterswing` command.

/// An evaluation frees and takes megabytes for each file. The system's allocator would hand them
/// back to the kernel every time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    afterswing::cli::main()
}
