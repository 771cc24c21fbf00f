//! The harness's own speed, against a verifier that does no work: `cargo bench -p fairvec-harness`.

use std::error::Error;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::time::{Duration, Instant};

use fairvec_harness::{Launch, Limits, Reply, Request, Session};

const REQUESTS: u32 = 10_000_000;

struct Roll;

impl Request for Roll {
    fn op(&self) -> usize {
        0
    }

    fn body(&self) -> &[u8] {
        br#""op":"dice-sha512/roll","input":{"server_seed":"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef","client_seed":"client","nonce":7}"#
    }
}

fn serve() -> io::Result<()> {
    let (mut input, mut output) =
        (BufReader::with_capacity(1 << 16, io::stdin()), BufWriter::new(io::stdout()));
    writeln!(output, r#"{{"fairvec":1,"ops":["dice-sha512/roll"]}}"#)?;
    let mut line = Vec::new();
    loop {
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
        input.read_until(b'\n', &mut line)?;
        let Some(comma) = line.iter().position(|byte| *byte == b',') else { return Ok(()) };
        output.write_all(&line[..comma])?;
        output.write_all(b",\"result\":7111}\n")?;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().any(|arg| arg == "serve") {
        return Ok(serve()?);
    }
    let launch =
        Launch { program: std::env::current_exe()?.into(), args: vec!["serve".into()], ..Launch::default() };
    let timeout = Duration::from_secs(10);
    let mut session = Session::start(&launch, Limits { timeout, greeting_timeout: timeout, jobs: 1 })?;
    let (started, mut results) = (Instant::now(), 0);
    session.ask((0..REQUESTS).map(|_| Roll), |_, reply| results += u32::from(reply == Reply::Result("7111")));
    assert_eq!(results, REQUESTS);
    println!("{:.0} requests a second", f64::from(REQUESTS) / started.elapsed().as_secs_f64());
    Ok(())
}
