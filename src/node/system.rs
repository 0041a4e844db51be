//! Runs the machine's own programs, each with a deadline.

use std::{
    env,
    path::Path,
    process::{Output, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use crate::model::Proxy;

/// For programs that have only local work to do.
pub const QUICK: Duration = Duration::from_secs(30);
/// For programs that format a disk, download, or run a user's hook.
pub const SLOW: Duration = Duration::from_secs(15 * 60);

/// The search path of systemd's units. A shell under `sudo` may have a shorter one.
const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub fn has_program(name: &str) -> bool {
    env::split_paths(PATH).any(|directory| Path::is_file(&directory.join(name)))
}

/// Runs a program to its end, whatever its exit status.
pub async fn output(program: &str, args: &[&str], deadline: Duration) -> Result<Output> {
    let child = Command::new(program)
        .args(args)
        .env("PATH", PATH)
        .env("LC_ALL", "C")
        .env("DEBIAN_FRONTEND", "noninteractive")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    tokio::time::timeout(deadline, child)
        .await
        .with_context(|| format!("`{program} {}` did not end within {deadline:?}", args.join(" ")))?
        .with_context(|| format!("cannot run {program}"))
}

/// Runs a program that must succeed, and returns what it printed.
pub async fn run(program: &str, args: &[&str], deadline: Duration) -> Result<String> {
    let output = output(program, args, deadline).await?;
    ensure!(
        output.status.success(),
        "`{program} {}` failed ({}): {}",
        args.join(" "),
        output.status,
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// As `run`, for a program that downloads.
pub async fn run_through(proxy: Option<&Proxy>, program: &str, args: &[&str]) -> Result<String> {
    let Some(proxy) = proxy else { return run(program, args, SLOW).await };
    let variables: Vec<String> = proxy.environment().iter().map(|(name, value)| format!("{name}={value}")).collect();
    let words: Vec<&str> = variables.iter().map(String::as_str).chain([program]).chain(args.iter().copied()).collect();
    run("env", &words, SLOW).await
}

/// Runs `systemctl VERB… UNIT…`, unless there is no unit.
pub async fn systemctl(verb: &[&str], units: &[impl AsRef<str>]) -> Result<()> {
    if units.is_empty() {
        return Ok(());
    }
    let args: Vec<&str> = verb.iter().copied().chain(["--"]).chain(units.iter().map(AsRef::as_ref)).collect();
    run("systemctl", &args, SLOW).await.map(drop)
}

pub async fn reload_units() -> Result<()> {
    run("systemctl", &["daemon-reload"], SLOW).await.map(drop)
}

pub async fn is_shutting_down() -> Result<bool> {
    Ok(output("systemctl", &["is-system-running"], QUICK).await?.stdout.starts_with(b"stopping"))
}

pub struct UnitState {
    pub is_active: bool,
    /// Also while it waits to be started again.
    pub has_failed: bool,
    pub has_given_up: bool,
    restarts: u32,
}

impl UnitState {
    pub async fn of(unit: &str) -> Result<Self> {
        let shown = run("systemctl", &["show", "--property=ActiveState,SubState,NRestarts", "--", unit], QUICK).await?;
        let get = |name: &str| shown.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).unwrap_or("");
        let has_given_up = get("ActiveState") == "failed";
        Ok(Self {
            is_active: get("ActiveState") == "active",
            has_failed: has_given_up || get("SubState").starts_with("auto-restart"),
            restarts: get("NRestarts").parse().unwrap_or(0),
            has_given_up,
        })
    }

    /// Since it was last started by a command, if it is down now.
    pub fn exits(&self) -> u32 {
        if self.has_failed { self.restarts + 1 } else { 0 }
    }
}
