//! Times whole processes.
#![allow(dead_code, reason = "each benchmark uses its own share")]

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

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
pub fn measure(command: &mut Command) -> Measured {
    measure_within(command, Duration::MAX)
}

/// The same, but kills the process if it still runs after `cap`.
pub fn measure_within(command: &mut Command, cap: Duration) -> Measured {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the program starts");
    let pipe = child.stdout.take().expect("it is piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(pipe).expect("it prints text")));
    let stdout = receiver.recv_timeout(cap).unwrap_or_else(|_| {
        child.kill().expect("the program can be stopped");
        String::new()
    });
    let usage = child.wait4().expect("the program ends");
    let (seconds, peak_megabytes) = (start.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
    Measured { seconds, peak_megabytes, succeeded: usage.status.success(), stdout }
}
