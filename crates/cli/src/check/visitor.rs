//! Someone at a real browser, who opens a game's page and plays it at random.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fastrand::Rng;
use miette::{IntoDiagnostic, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tickroom_engine::Schema;
use tickroom_server::row_json;
use tickroom_sim::Whims;
use url::Url;

use super::chromium::Chromium;
use crate::output::write_file;

const MOST_ERRORS: usize = 20;

/// Each key's `key`, `code` and `keyCode`.
const KEYS: [(&str, &str, u8); 9] = [
    ("ArrowLeft", "ArrowLeft", 37),
    ("ArrowUp", "ArrowUp", 38),
    ("ArrowRight", "ArrowRight", 39),
    ("ArrowDown", "ArrowDown", 40),
    ("w", "KeyW", 87),
    ("a", "KeyA", 65),
    ("s", "KeyS", 83),
    ("d", "KeyD", 68),
    (" ", "Space", 32),
];

pub struct Device {
    pub name: &'static str,
    size: [u32; 2],
    is_phone: bool,
}

pub const DESKTOP: Device = Device { name: "desktop", size: [1280, 720], is_phone: false };
pub const PHONE: Device = Device { name: "phone", size: [390, 750], is_phone: true };

/// What `probe.js` says.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    pub room: Option<String>,
    pub seat: Option<u16>,
    /// From the start of loading.
    pub seated_ms: Option<f64>,
    /// Why it was last not playing.
    pub trouble: Option<String>,
    pub drops: u32,
    pub has_finished: bool,
    pub frames: u32,
    pub played_ms: f64,
    pub longest_frame_ms: f64,
    is_under_way: bool,
    numbers: Vec<f64>,
    button: Option<[f64; 2]>,
    is_on_canvas: bool,
}

pub struct Visitor {
    pub device: Device,
    pub seen: Seen,
    /// After it had a seat. `seen` is then of the page before.
    pub has_reloaded: bool,
    pub errors: Vec<String>,
    browser: Chromium,
    whims: Whims,
    random: Rng,
    key: Option<usize>,
    is_touching: bool,
}

impl Visitor {
    pub fn new(device: Device, seed: u64) -> Result<Visitor> {
        let (mut browser, Device { size: [width, height], is_phone, .. }) =
            (Chromium::launch()?, &device);
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone });
        for (method, params) in [
            ("Runtime.enable", json!({})),
            ("Log.enable", json!({})),
            ("Page.enable", json!({})),
            ("Emulation.setDeviceMetricsOverride", screen),
            ("Emulation.setTouchEmulationEnabled", json!({ "enabled": is_phone })),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({ "source": include_str!("probe.js") }),
            ),
        ] {
            browser.call(method, params)?;
        }
        Ok(Visitor {
            device,
            seen: Seen::default(),
            has_reloaded: false,
            errors: Vec::new(),
            browser,
            whims: Whims::new(seed),
            random: Rng::with_seed(seed),
            key: None,
            is_touching: false,
        })
    }

    pub fn open(&mut self, url: &Url) -> Result<()> {
        let opened = self.browser.call("Page.navigate", json!({ "url": url.as_str() }))?;
        let error = opened["errorText"].as_str().unwrap_or_default();
        ensure!(error.is_empty(), "a browser cannot open {url}: {error}");
        Ok(())
    }

    /// Does one thing, and looks at the page.
    pub fn play(&mut self, schema: &Schema) -> Result<()> {
        let point = self.device.size.map(|side| f64::from(side) * (0.1 + 0.8 * self.random.f64()));
        let mut input = row_json(&schema.input, &self.whims.input(schema));
        input.as_object_mut().map(|input| input.remove("$claim"));
        // In an action game a command is often one that gives up the round.
        let is_playing = self.seen.seated_ms.is_some() && !self.seen.has_finished;
        let may_command = is_playing && (schema.is_turn_based() || !self.seen.is_under_way);
        let command = self.whims.command(schema, &self.seen.numbers).filter(|_| may_command);
        let command = command.map(|(at, args)| {
            json!([schema.commands[at].name, row_json(&schema.commands[at].layout, &args)])
        });
        let doings = json!({ "input": input, "command": command, "point": point });
        let seen = self.browser.evaluate(&format!("globalThis.tickroomCheck?.({doings})"))?;
        if let Ok(seen) = Seen::deserialize(seen) {
            match (self.seen.seated_ms, seen.seated_ms) {
                (Some(before), now) if now != Some(before) => self.has_reloaded = true,
                _ => self.seen = seen,
            }
        }
        match self.seen.button.take() {
            Some(button) => self.click(button)?,
            None if self.seen.seated_ms.is_none() => {}
            None if self.device.is_phone => self.touch(point)?,
            None => self.press()?,
        }
        self.note_errors()
    }

    fn click(&mut self, [x, y]: [f64; 2]) -> Result<()> {
        ["mousePressed", "mouseReleased"].into_iter().try_for_each(|step| {
            let event = json!({ "type": step, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.browser.call("Input.dispatchMouseEvent", event).map(drop)
        })
    }

    fn touch(&mut self, [x, y]: [f64; 2]) -> Result<()> {
        let (step, points) = match (self.is_touching, self.random.u8(..4)) {
            (false, _) if !self.seen.is_on_canvas => return Ok(()),
            (false, _) => ("touchStart", json!([{ "x": x, "y": y }])),
            (true, 0) => ("touchEnd", json!([])),
            (true, _) => ("touchMove", json!([{ "x": x, "y": y }])),
        };
        self.is_touching = step != "touchEnd";
        let event = json!({ "type": step, "touchPoints": points });
        self.browser.call("Input.dispatchTouchEvent", event).map(drop)
    }

    fn press(&mut self) -> Result<()> {
        let (step, at) = match self.key {
            Some(_) if self.random.u8(..4) > 0 => return Ok(()),
            Some(held) => ("keyUp", held),
            None => ("keyDown", self.random.usize(..KEYS.len())),
        };
        self.key = self.key.xor(Some(at));
        let (key, code, number) = KEYS[at];
        let event =
            json!({ "type": step, "key": key, "code": code, "windowsVirtualKeyCode": number });
        self.browser.call("Input.dispatchKeyEvent", event).map(drop)
    }

    fn note_errors(&mut self) -> Result<()> {
        for event in std::mem::take(&mut self.browser.events) {
            if event["method"] == "Page.javascriptDialogOpening" {
                self.browser.call("Page.handleJavaScriptDialog", json!({ "accept": true }))?;
            }
            let is_new = |error: &String| !self.errors.contains(error);
            if let Some(error) = error_in(&event).filter(is_new)
                && self.errors.len() < MOST_ERRORS
            {
                self.errors.push(error);
            }
        }
        Ok(())
    }

    pub fn photograph(&mut self, file: &Path) -> Result<()> {
        let shot = self.browser.call("Page.captureScreenshot", json!({}))?;
        let png = BASE64_STANDARD.decode(shot["data"].as_str().unwrap_or_default());
        write_file(file, &png.into_diagnostic()?)
    }
}

/// The text of an event that a browser's console would show in red.
fn error_in(event: &Value) -> Option<String> {
    let text = |value: &Value| match value["description"].as_str().or(value["value"].as_str()) {
        Some(text) => text.to_owned(),
        None => value["value"].to_string(),
    };
    let (params, entry) = (&event["params"], &event["params"]["entry"]);
    match event["method"].as_str()? {
        "Runtime.exceptionThrown" => Some(text(&params["exceptionDetails"]["exception"])),
        "Runtime.consoleAPICalled" if params["type"] == "error" => {
            Some(Vec::from_iter(params["args"].as_array()?.iter().map(text)).join(" "))
        }
        "Log.entryAdded" if entry["level"] == "error" => {
            // The browser asks for an icon by itself.
            let url = Some(entry["url"].as_str().unwrap_or_default());
            let url = url.filter(|url| !url.ends_with("/favicon.ico"))?;
            Some(format!("{} {url}", entry["text"].as_str()?))
        }
        _ => None,
    }
}
