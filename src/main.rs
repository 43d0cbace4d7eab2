use std::process::ExitCode;

// A build makes millions of small allocations on many threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    proofbook::run(std::env::args_os())
}
