//! The command line: parsing it, and handing it to a command.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::shared::Exit;
use crate::commands::{
    accept, build, check, clean, declare, diff, explain, gate, init, link, list, new, prove, pull,
    push, run, schema, serve, show, snapshot, suggest,
};
use crate::diagnostic::Fallible;
use crate::output::terminal::{out, report};
use crate::source::limits::STACK_BYTES;

const EXAMPLES: &str = "Examples:
  proofbook run unit --save -- pytest    Say what the test suite is, and run it
  proofbook gate                         May this code ship?
  proofbook run                          Run what is owed after a change
  proofbook pull                         Bring back the results that CI has kept
  proofbook diff main                    What does this branch change?
  proofbook serve --open                 Preview the site while you write
  proofbook init --ci github             Start a project that publishes itself

Exit codes: 0 yes, 1 no, 2 the command could not do its job.";

/// Turns a Markdown specification and the verdicts of its tests into one static site and one release gate.
#[derive(Parser)]
#[command(name = "proofbook", bin_name = "proofbook", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Args),
    Gate(gate::Args),
    Run(run::Args),
    Push(push::Args),
    Pull(pull::Args),
    Clean(clean::Args),
    Check(check::Args),
    List(list::Args),
    Show(show::Args),
    Suggest(suggest::Args),
    Link(link::Args),
    Serve(serve::Args),
    Init(init::Args),
    Snapshot(snapshot::Args),
    Diff(diff::Args),
    /// Start a new document; never overwrites
    #[command(subcommand)]
    New(new::Args),
    Accept(accept::Args),
    Declare(declare::Args),
    Prove(prove::Args),
    Explain(explain::Args),
    Schema(schema::Args),
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(proofbook completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs proofbook as the command line `args` would, the program's name first.
///
/// Call this from `main` with the process's own arguments, because `prove` starts the program again
/// for each trial. Do nothing afterwards: memory is left for the system to free.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    if matches!(&args[..], [_, only] if only == prove::trial::ARGUMENT) {
        return prove::trial::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let exit = match Cli::try_parse_from(args) {
        Ok(cli) => {
            let execute = || execute(cli.command);
            let outcome = match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
                Ok(pool) => pool.install(execute),
                Err(_) => execute(),
            };
            outcome.unwrap_or_else(|diagnostic| {
                report(&[diagnostic]);
                Exit::CouldNot
            })
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { Exit::CouldNot } else { Exit::Yes }
        }
    };
    ExitCode::from(exit as u8)
}

fn execute(command: Command) -> Fallible<Exit> {
    match command {
        Command::Build(args) => build::execute(args),
        Command::Gate(args) => gate::execute(args),
        Command::Run(args) => run::execute(args),
        Command::Push(args) => push::execute(args),
        Command::Pull(args) => pull::execute(args),
        Command::Clean(args) => clean::execute(args),
        Command::Check(args) => check::execute(args),
        Command::List(args) => list::execute(args),
        Command::Show(args) => show::execute(args),
        Command::Suggest(args) => suggest::execute(args),
        Command::Link(args) => link::execute(args),
        Command::Serve(args) => serve::execute(args),
        Command::Init(args) => init::execute(args),
        Command::Snapshot(args) => snapshot::execute(args),
        Command::Diff(args) => diff::execute(args),
        Command::New(args) => new::execute(args),
        Command::Accept(args) => accept::execute(args),
        Command::Declare(args) => declare::execute(args),
        Command::Prove(args) => prove::execute(args),
        Command::Explain(args) => explain::execute(args),
        Command::Schema(args) => schema::execute(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "proofbook", &mut script);
            out(&String::from_utf8_lossy(&script)).map(|()| Exit::Yes)
        }
    }
}
