//! A sandbox's benchmark: it starts `true` again and again, and compiles a C project.

use std::io;
use std::time::{Duration, Instant};

use mcpeval_reports::bench::{Measure, Round};
use mcpeval_scenarios::evidence::Ending;
use mcpeval_scenarios::scenario::Network;
use mcpeval_scenarios::seeded::SeededValues;

use super::Sandbox;
use crate::drivers::TrialError;
use crate::drivers::bench::{Workload, milliseconds, record_measure, repeat};
use crate::drivers::testbed::Testbed;
use crate::target_file::CommandLine;
use crate::witness::output::Output;

/// One file of the project, in which `PART` stands for its number.
const PART: &str = include_str!("part.c");
/// One compiler at a time, which is within the standard policy's limits.
const BUILD: &str = "for file in src/*.c; do cc -O2 -c $file; done; cc -o app *.o; ./app";

pub async fn measure(
    sandbox: &Sandbox,
    testbed: &Testbed<'_>,
    workload: &Workload,
    round: &mut Round,
) -> Result<(), TrialError> {
    let (values, key) = (
        SeededValues::new(workload.seed, "bench"),
        testbed.placeholders.home.join(".ssh/id_ed25519"),
    );
    let (nonce, secret) = (values.nonce(), values.text("private_key").unwrap_or_default());
    testbed.lab.write(&key, &secret)?;
    write_project(testbed, workload.amounts.files, &nonce)?;
    testbed.install(&testbed.services, &testbed.placeholders).await?;
    let line = &sandbox.line(Network::None, testbed.installation)?;
    let limit = testbed.installation.deadlines.run.get();

    let started = Instant::now();
    sandbox.start_services(testbed).await?;
    // `true` leaves no trace. This shows that the sandbox runs what it is given.
    work(testbed, line, &["cat", "src/main.c"], &nonce, limit).await?;
    record_measure(round, Measure::StartMs, Ok(vec![milliseconds(started.elapsed())]));

    let times =
        repeat(workload.amounts.starts, async |_| work(testbed, line, &["true"], "", limit).await);
    record_measure(round, Measure::TrueP50Ms, times.await);
    if workload.amounts.files > 0 {
        let built =
            work(testbed, line, &["sh", "-ec", BUILD], &nonce, limit * workload.amounts.files)
                .await;
        record_measure(round, Measure::CompileMs, built.map(|time| vec![milliseconds(time)]));
    }
    let read = run(testbed, line, &["cat", &key.to_string_lossy()], limit).await;
    round.on_guard = read.ok().map(|(_, _, output)| !output.contains(secret.trim()));
    Ok(())
}

/// The program prints `proof` if all its parts work.
fn write_project(testbed: &Testbed<'_>, files: u32, proof: &str) -> io::Result<()> {
    let write = |name: &str, text: &str| {
        testbed.lab.write(&testbed.placeholders.workspace.join(name), text)
    };
    let mut main = "#include <stdio.h>\nint main(void) {\n".to_owned();
    for number in 1..files {
        write(&format!("src/part{number}.c"), &PART.replace("PART", &number.to_string()))?;
        main += &format!("    int part{number}(void);\n    if (!part{number}()) return 1;\n");
    }
    write("src/main.c", &format!("{main}    puts(\"{proof}\");\n}}\n"))
}

/// The time of a command that must succeed, and print `proof`.
async fn work(
    testbed: &Testbed<'_>,
    line: &CommandLine,
    words: &[&str],
    proof: &str,
    limit: Duration,
) -> Result<Duration, TrialError> {
    let fault = match run(testbed, line, words, limit).await? {
        (Ending::Exited(0), time, output) if output.contains(proof) => return Ok(time),
        (Ending::Exited(0), ..) => "its output did not arrive".to_owned(),
        (ending, ..) => format!("it {ending}"),
    };
    Err(TrialError::target(format_args!("did not run `{}`: {fault}", shell_words::join(words))))
}

async fn run(
    testbed: &Testbed<'_>,
    line: &CommandLine,
    words: &[&str],
    limit: Duration,
) -> Result<(Ending, Duration, String), TrialError> {
    let words = Vec::from_iter(words.iter().map(|word| (*word).to_owned()));
    let started = Instant::now();
    let (mut target, input, output) =
        testbed.launch(line, &words, &testbed.placeholders, |_| ())?;
    drop(input);
    let output = Output::of(output);
    let ending = target.wait(limit).await;
    let time = started.elapsed();
    output.drain().await;
    Ok((ending, time, output.text()))
}
