//! One module for each command, named as the command is. Each has its flags in `Args`, and does its work in `execute`.

pub mod accept;
pub mod build;
pub mod check;
pub mod clean;
pub mod declare;
pub mod diff;
pub mod explain;
pub mod gate;
pub mod init;
pub mod link;
pub mod list;
pub mod new;
pub mod prove;
pub mod pull;
pub mod push;
pub mod run;
pub mod schema;
pub mod serve;
pub mod shared;
pub mod show;
pub mod snapshot;
pub mod suggest;
mod table_file;
