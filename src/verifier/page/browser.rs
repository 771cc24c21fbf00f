//! Finds and starts the user's browser, with a profile of its own.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use fairvec_harness::{Launch, Service, StartError, private_dir};
use tempfile::TempDir;

use crate::sync::lock;

const INSTALLED: [&str; 11] = [
    "chromium",
    "google-chrome",
    "google-chrome-stable",
    "chromium-browser",
    "microsoft-edge",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

const FLAGS: [&str; 17] = [
    "--headless",
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    "--use-mock-keychain",
    // The browser sends nothing of its own.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    // A page that nobody looks at still runs at full speed.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
];

const START_TIME: Duration = Duration::from_secs(60);

/// The browser that is running, under the setting that chose it.
static SHARED: Mutex<(Option<OsString>, Weak<Browser>)> = Mutex::new((None, Weak::new()));

/// A running browser. Dropping it ends all its processes, and then removes its profile.
pub(super) struct Browser {
    service: Mutex<Service>,
    _profile: TempDir,
    pub port: u16,
    /// The path of its DevTools socket.
    pub path: String,
}

impl Browser {
    /// The browser that is running, or else a new one. `setting` is its path from `dir`, or its name.
    pub fn shared(setting: Option<&str>, dir: &Path) -> Result<Arc<Self>, StartError> {
        let setting = setting.map(OsString::from).or(std::env::var_os("FAIRVEC_BROWSER"));
        let setting = setting.filter(|setting| !setting.is_empty());
        let mut shared = lock(&SHARED);
        let is_usable =
            |running: &Arc<Self>| shared.0 == setting && lock(&running.service).ending().is_none();
        if let Some(running) = shared.1.upgrade().filter(is_usable) {
            return Ok(running);
        }
        let browser = Arc::new(Self::start(setting.clone(), dir)?);
        *shared = (setting, Arc::downgrade(&browser));
        Ok(browser)
    }

    fn start(setting: Option<OsString>, dir: &Path) -> Result<Self, StartError> {
        let installed = || INSTALLED.into_iter().find(|name| Service::exists(name)).map(OsString::from);
        let program = setting.or_else(installed).ok_or_else(|| {
            StartError(
                "no Chromium, Chrome or Edge was found; install one, or give its path with --browser".into(),
            )
        })?;
        let profile = private_dir(&std::env::temp_dir())
            .map_err(|error| StartError(format!("cannot make a profile for the browser: {error}")))?;
        let mut args = Vec::from(FLAGS.map(OsString::from));
        args.push(format!("--user-data-dir={}", profile.path().display()).into());
        // Chromium does not start as root with its sandbox on.
        args.extend(is_roots(profile.path()).then(|| "--no-sandbox".into()));
        // A browser that is killed leaves its temporary files, so they go where they are removed.
        let env =
            ["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name.into(), profile.path().into()));
        let launch = Launch { program, args, env: env.into(), dir: Some(dir.into()), ..Launch::default() };

        let (mut service, start) = (Service::start(&launch)?, Instant::now());
        while start.elapsed() < START_TIME {
            let address =
                std::fs::read_to_string(profile.path().join("DevToolsActivePort")).unwrap_or_default();
            if let Some((Ok(port), path)) = address.split_once('\n').map(|(port, path)| (port.parse(), path))
            {
                return Ok(Self { service: Mutex::new(service), _profile: profile, port, path: path.into() });
            }
            if let Some(ending) = service.ending() {
                return Err(StartError(format!("the browser {ending}")));
            }
        }
        Err(StartError(format!("the browser did not start in {START_TIME:?}")))
    }
}

#[cfg(unix)]
fn is_roots(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata) == 0)
}

#[cfg(not(unix))]
fn is_roots(_: &Path) -> bool {
    false
}
