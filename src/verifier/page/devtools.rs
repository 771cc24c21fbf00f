//! The messages of the Chrome DevTools Protocol, each awaited with a deadline, since a page can hang on any.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpStream};
use std::time::{Duration, Instant};

use fairvec_harness::interrupted;
use serde_json::{Value as Json, json};
use tungstenite::{Error, Message, WebSocket};

use super::browser::Browser;

/// The longest that a read goes without a look at the clock and the interrupt flag.
const TICK: Duration = Duration::from_millis(50);

/// Why a message did not come.
#[derive(Debug)]
pub(super) enum Trouble {
    Silence,
    /// The page's own process died.
    Crash,
    /// The browser is gone, or would not do what it was asked.
    Failed(String),
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Silence => "the page did not respond in time",
            Self::Crash => "the page crashed its tab",
            Self::Failed(why) => why,
        })
    }
}

fn lost(error: impl std::fmt::Display) -> Trouble {
    Trouble::Failed(format!("the browser is gone ({error})"))
}

pub(super) struct DevTools {
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// The tab that commands are for. With none they are for the browser.
    pub session: Option<Json>,
}

impl DevTools {
    pub fn connect(browser: &Browser) -> Result<Self, Trouble> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, browser.port)).map_err(lost)?;
        let url = format!("ws://127.0.0.1:{}{}", browser.port, browser.path);
        let (socket, _) = tungstenite::client(url, stream).map_err(lost)?;
        socket.get_ref().set_nodelay(true).map_err(lost)?;
        socket.get_ref().set_read_timeout(Some(TICK)).map_err(lost)?;
        Ok(Self { socket, last_id: 0, session: None })
    }

    /// Sends a command, and gives the id that its response will have.
    pub fn send(&mut self, method: &str, params: Json) -> Result<u64, Trouble> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method });
        command["params"] = params;
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.socket.send(Message::text(command.to_string())).map_err(lost)?;
        Ok(self.last_id)
    }

    /// The next response or event.
    pub fn receive(&mut self, deadline: Instant) -> Result<Json, Trouble> {
        while !interrupted() {
            match self.socket.read() {
                // A message with half a surrogate pair is no JSON to serde, and none that is waited for has one.
                Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                    Ok(message) => return Ok(message),
                    Err(_) => continue,
                },
                Err(Error::Io(error))
                    if matches!(
                        error.kind(),
                        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                    ) => {}
                Err(error) => return Err(lost(error)),
                Ok(_) => {}
            }
            if Instant::now() > deadline {
                return Err(Trouble::Silence);
            }
        }
        Err(Trouble::Failed("the run was interrupted".to_owned()))
    }
}
