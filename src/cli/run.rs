//! `proofbook run` and `proofbook clean`.

use super::args::{Clean, Run};
use super::output::{self, recorded, report};
use super::{Exit, shown};
use crate::config::{Config, Options};
use crate::diagnostic::Fallible;
use crate::record::{self, Job, Request};

pub fn run(args: Run) -> Fallible<Exit> {
    let Run { subject, save, report: reports, runner, dir, env, shard, root, config, command } =
        args;
    // A folder with no book.toml has no saved suite, and may still be a project that records commands.
    let outer = record::outer_project().filter(|_| root.is_none() && config.is_none());
    let (outer, passed_over) =
        if save || command.is_empty() { (outer, None) } else { (None, outer) };
    report(passed_over.as_deref().map(record::other_project).as_slice());
    let options =
        Options { root: root.or(outer).unwrap_or(".".into()), config, ..Options::default() };
    let mut config = Config::load(&options)?;
    let request = |subject| Request {
        subject,
        env: env.clone(),
        shard,
        reports: reports.clone(),
        runner,
        dir: dir.clone(),
        command: command.clone(),
    };
    let Some(subject) = subject else {
        let all: Vec<_> =
            config.policy.suites.iter().map(|it| request(it.subject.clone())).collect();
        return run_what_is_owed(&config, &all, env.as_deref());
    };
    let mut request = request(subject);
    if save {
        config = record::save(&config, &options, &request)?;
        output::note(&recorded::saved(&request.subject, &shown(&config.layout.config_file)));
        request = request.as_saved();
    }
    let job = Job::new(&config, &request)?;
    record::check(&config, &job)?;
    Ok(Exit::yes_if(run_one(&config, &job)?.answer.is_good()))
}

/// Runs each saved suite that lacks a whole, fresh and passing run of this code.
fn run_what_is_owed(config: &Config, all: &[Request], env: Option<&str>) -> Fallible<Exit> {
    if all.is_empty() {
        return Err(record::not_saved(config, None));
    }
    let jobs = all.iter().map(|request| Job::new(config, request)).collect::<Fallible<Vec<_>>>()?;
    jobs.iter().try_for_each(|job| record::check(config, job))?;
    let (settled, mut exit) = (record::settled_suites(config, env), Exit::Yes);
    for job in &jobs {
        if settled.iter().any(|suite| suite.subject == job.request.subject) {
            output::note(&recorded::skipped(&job.request.subject, env));
            continue;
        }
        output::note(&recorded::starting(job));
        match run_one(config, job) {
            Ok(recorded) if recorded.was_interrupted => return Ok(exit.max(Exit::No)),
            Ok(recorded) => exit = exit.max(Exit::yes_if(recorded.answer.is_good())),
            // One runner that is not installed does not keep the other suites from running.
            Err(diagnostic) => {
                report(&[diagnostic]);
                exit = Exit::CouldNot;
            }
        }
    }
    Ok(exit)
}

fn run_one(config: &Config, job: &Job) -> Fallible<record::Recorded> {
    // Standard output is the command's.
    let run = record::run(config, job, &|step| output::note(&recorded::progress(&step)))?;
    output::note(&recorded::summary(job, &run, &shown(&config.layout.root.join(&run.folder))));
    Ok(run)
}

pub fn clean(Clean { subject, run, root, config }: Clean) -> Fallible<Exit> {
    let config = Config::load(&Options { root, config, ..Options::default() })?;
    let cleaned = record::clean(&config, subject.as_ref(), &run)?;
    output::out(&recorded::cleaned(&cleaned, run.is_empty())).map(|()| Exit::Yes)
}
