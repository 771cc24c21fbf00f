//! A page in a tab of its own, with fairvec's scripts inside it.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use super::browser::Browser;
use super::devtools::{DevTools, Trouble};
use super::site::{Site, Source};

/// The modules that run in the page, each after those that it requires.
const MODULES: [(&str, &str); 6] = [
    ("activity", include_str!("script/activity.js")),
    ("forge", include_str!("script/forge.js")),
    ("form", include_str!("script/form.js")),
    ("result", include_str!("script/result.js")),
    ("round", include_str!("script/round.js")),
    ("scout", include_str!("script/scout.js")),
];

/// The modules as one script, which leaves their exports in `__fairvec`.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let define = |(name, source)| format!("((module) => {{ {source}\n}})(modules['./{name}.js'] = {{}});\n");
    format!(
        "if (window === top) {{ const modules = {{}}, require = (name) => modules[name].exports;\n{}\
         window.__fairvec = {{ ...require('./round.js'), ...require('./scout.js') }}; }}",
        MODULES.map(define).concat()
    )
});

pub(super) enum Event {
    /// What the script in the page said of a round.
    Report(String),
    /// The tab has gone to another document, which is there unless its server could not be reached.
    Navigated {
        is_reached: bool,
    },
    Loaded,
    /// The id of a command, and its result.
    Response(u64, Result<Json, Trouble>),
}

/// Dropping a tab closes its socket, on which the browser ends the tab's process, even one that hangs.
pub(super) struct Tab {
    devtools: DevTools,
    site: Site,
    patience: Duration,
    _browser: Arc<Browser>,
}

impl Tab {
    /// Opens a tab that shares no storage with any other, and loads the page.
    pub fn open(browser: Arc<Browser>, site: Site, patience: Duration) -> Result<Self, Trouble> {
        let mut tab = Self { devtools: DevTools::connect(&browser)?, site, patience, _browser: browser };
        let context = tab.command("Target.createBrowserContext", json!({ "disposeOnDetach": true }))?;
        let context = &context["browserContextId"];
        tab.command(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "deny", "browserContextId": context }),
        )?;
        let target =
            tab.command("Target.createTarget", json!({ "url": "about:blank", "browserContextId": context }))?;
        let attached =
            tab.command("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }))?;
        tab.devtools.session = Some(attached["sessionId"].clone());
        for domain in ["Inspector", "Page", "Runtime", "Fetch"] {
            tab.command(&format!("{domain}.enable"), json!({}))?;
        }
        tab.command("Runtime.addBinding", json!({ "name": "__fairvecReport" }))?;
        tab.command("Page.addScriptToEvaluateOnNewDocument", json!({ "source": *SCRIPT }))?;
        tab.load(tab.site.url.clone())?;
        Ok(tab)
    }

    /// Loads the page anew.
    pub fn reload(&mut self) -> Result<(), Trouble> {
        // Going to a fragment of the document that is shown would load nothing.
        if self.site.url.contains('#') {
            self.load("about:blank".to_owned())?;
        }
        self.load(self.site.url.clone())
    }

    fn load(&mut self, url: String) -> Result<(), Trouble> {
        match self.command("Page.navigate", json!({ "url": url }))?["errorText"].as_str() {
            Some(error) => Err(Trouble::Failed(format!("the page did not load ({error})"))),
            None => self.await_load(),
        }
    }

    pub fn await_load(&mut self) -> Result<(), Trouble> {
        let deadline = Instant::now() + self.patience;
        while !matches!(self.next(deadline)?, Event::Loaded) {}
        Ok(())
    }

    /// Starts a function of `__fairvec`, and does not wait for it.
    pub fn start(&mut self, function: &str, args: &Json) -> Result<(), Trouble> {
        self.devtools.send("Runtime.evaluate", evaluation(function, args)).map(drop)
    }

    /// What a function of `__fairvec` returns.
    pub fn call(&mut self, function: &str) -> Result<Json, Trouble> {
        Ok(self.command("Runtime.evaluate", evaluation(function, &json!([])))?["result"]["value"].take())
    }

    fn command(&mut self, method: &str, params: Json) -> Result<Json, Trouble> {
        let (id, deadline) = (self.devtools.send(method, params)?, Instant::now() + self.patience);
        loop {
            if let Event::Response(answered, result) = self.next(deadline)?
                && answered == id
            {
                return result;
            }
        }
    }

    /// The next event. On the way it serves the page's requests and dismisses its dialogs.
    pub fn next(&mut self, deadline: Instant) -> Result<Event, Trouble> {
        loop {
            let mut message = self.devtools.receive(deadline)?;
            if let Some(id) = message["id"].as_u64() {
                let error = message["error"]["message"].as_str().map(|why| Trouble::Failed(why.to_owned()));
                return Ok(Event::Response(id, error.map_or_else(|| Ok(message["result"].take()), Err)));
            }
            let params = &message["params"];
            match message["method"].as_str().unwrap_or_default() {
                "Runtime.bindingCalled" => {
                    return Ok(Event::Report(params["payload"].as_str().unwrap_or_default().to_owned()));
                }
                "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                    return Ok(Event::Navigated { is_reached: params["frame"]["unreachableUrl"].is_null() });
                }
                "Page.loadEventFired" => return Ok(Event::Loaded),
                "Inspector.targetCrashed" => return Err(Trouble::Crash),
                "Fetch.requestPaused" => self.serve(params)?,
                "Page.javascriptDialogOpening" => {
                    self.devtools.send("Page.handleJavaScriptDialog", json!({ "accept": true }))?;
                }
                // A page that hangs may still log without end.
                _ if Instant::now() > deadline => return Err(Trouble::Silence),
                _ => {}
            }
        }
    }

    fn serve(&mut self, paused: &Json) -> Result<(), Trouble> {
        let [url, kind] =
            [&paused["request"]["url"], &paused["resourceType"]].map(|it| it.as_str().unwrap_or(""));
        let (method, mut params) = match self.site.source(url, kind) {
            Source::File(kind, content) => {
                let headers = [("Content-Type", &*kind), ("Access-Control-Allow-Origin", "*")]
                    .map(|(name, value)| json!({ "name": name, "value": value }));
                let body = BASE64_STANDARD.encode(content);
                (
                    "Fetch.fulfillRequest",
                    json!({ "responseCode": 200, "responseHeaders": headers, "body": body }),
                )
            }
            Source::Missing => ("Fetch.fulfillRequest", json!({ "responseCode": 404, "body": "" })),
            Source::Network => ("Fetch.continueRequest", json!({})),
            Source::Blocked => ("Fetch.failRequest", json!({ "errorReason": "BlockedByClient" })),
        };
        params["requestId"] = paused["requestId"].clone();
        self.devtools.send(method, params).map(drop)
    }
}

fn evaluation(function: &str, args: &Json) -> Json {
    json!({ "expression": format!("__fairvec.{function}(...{args})"), "returnByValue": true })
}
