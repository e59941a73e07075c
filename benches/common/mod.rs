//! Times whole processes.
#![allow(dead_code, reason = "each benchmark uses its own share")]

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Measured {
    pub seconds: f64,
    pub peak_megabytes: f64,
    pub succeeded: bool,
    pub stdout: String,
}

pub fn rigplan() -> Command {
    Command::new(env!("CARGO_BIN_EXE_rigplan"))
}

/// Runs `command` once, and takes its wall-clock time and peak memory.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
pub fn measure(command: &mut Command) -> Measured {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the program starts");
    let mut stdout = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut stdout).expect("it prints text");
    let usage = child.wait4().expect("the program ends");
    let (seconds, peak_megabytes) = (start.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
    Measured { seconds, peak_megabytes, succeeded: usage.status.success(), stdout }
}
