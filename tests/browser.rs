//! The report page as Chromium lays it out. Run with `cargo test --test browser -- --ignored`.

mod common;

use std::process::Command;

use common::{Log, Outcome, midi};
use serde_json::Value;

/// The page allows no script, so it is put in a frame and measured from outside.
const PROBE: &str = r#"<!DOCTYPE html><meta charset="utf-8"><pre id="found"></pre>
<script>
function measure(frame) {
  const page = frame.contentDocument;
  const keys = [...page.querySelectorAll('#keyboard [data-key]')].map(key => {
    const face = key.lastElementChild, box = face.getBoundingClientRect();
    return {
      key: Number(key.dataset.key),
      hover: key.querySelector('title').textContent.split('\n')[0].replaceAll(',', ''),
      left: box.left, right: box.right,
      fill: frame.contentWindow.getComputedStyle(face).fill.match(/\d+/g).map(Number),
    };
  }).sort((one, other) => one.key - other.key);
  const found = { keys, title: page.querySelector('h1').textContent, width: page.documentElement.scrollWidth };
  document.getElementById('found').textContent = JSON.stringify(found).replace(/[<>&]/g, sign => `\\u00${sign.charCodeAt().toString(16)}`);
}
</script>"#;

fn measured(log: &Log, line: &str, width: u32) -> Value {
    let page = log.ok(line).replace('&', "&amp;").replace('"', "&quot;");
    let frame =
        format!(r#"<iframe width="{width}" onload="measure(this)" srcdoc="{page}"></iframe>"#);
    let probe = log.write("probe.html", format!("{PROBE}{frame}"));
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    chromium.arg(format!("--user-data-dir={}", profile.path().display()));
    // Chromium's sandbox refuses to run as root.
    if Outcome::of(Command::new("id").arg("-u"), b"").stdout.trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    let outcome = Outcome::of(chromium.arg("--dump-dom").arg(probe), b"");
    let found = outcome
        .stdout
        .split_once(r#"<pre id="found">"#)
        .and_then(|(_, rest)| rest.split_once("</pre>"));
    serde_json::from_str(found.unwrap_or_else(|| panic!("{}", outcome.stderr)).0).unwrap()
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn the_page_draws_the_88_keys_of_the_csv_on_a_desk_and_on_a_phone() {
    let (log, player) = (Log::new(), "</h1><img src=x> & Ünïcödé_with_no_place_to_break_the_line");
    log.write("take.mid", midi::file(&midi::wandering(7, 2000)));
    log.ok(&format!("player edit default --name '{player}'"));
    log.ok(&format!("song add '{}/examples/songs'", env!("CARGO_MANIFEST_DIR")));
    log.ok(&format!("import take.mid '{}/examples/practice'", env!("CARGO_MANIFEST_DIR")));
    log.ok("piano edit default --service-interval 1000000");
    let rows = log.rows("report wear --format csv");
    assert_eq!(rows.len(), 88);

    for width in [1200, 360] {
        let page = measured(&log, "report html", width);
        assert_eq!(page["title"], player);
        assert!(page["width"].as_u64().unwrap() <= width.into(), "it scrolls sideways at {width}");
        let keys = page["keys"].as_array().unwrap();
        assert_eq!(keys.len(), rows.len());
        let (mut before, mut shades) = (0.0, Vec::new());
        for (key, row) in keys.iter().zip(&rows) {
            assert_eq!(key["key"].to_string(), row["key"]);
            let hover = format!("{}: {} press", row["name"], row["presses"]);
            assert!(key["hover"].as_str().unwrap().starts_with(&hover), "{key} is not {hover}");
            let [left, right] = ["left", "right"].map(|side| key[side].as_f64().unwrap());
            assert!(before < left && left < right && right <= width.into(), "{key}");
            before = left;
            // A black key that was never pressed stays black.
            let presses: i64 = row["presses"].parse().unwrap();
            if presses > 0 || !row["name"].contains('#') {
                let channels = key["fill"].as_array().unwrap().iter();
                shades.push((presses, channels.filter_map(Value::as_i64).sum::<i64>()));
            }
        }
        shades.sort();
        assert!(
            shades.is_sorted_by(|less, more| less.1 >= more.1),
            "more wear is darker: {shades:?}"
        );
        assert!(shades[0].1 > shades[shades.len() - 1].1);
    }
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn the_studio_and_the_worklist_fit_a_phone() {
    let (log, name) = (Log::new(), "A_name_with_no_place_to_break_the_line".repeat(2));
    log.ok(&format!("piano edit default --name {name} --room {name} --service-interval 1"));
    log.ok(&format!("player edit default --name {name}"));
    log.write("take.mid", midi::file(&midi::wandering(7, 50)));
    log.ok("import take.mid");
    log.ok("log --minutes 1000 --at yesterday");
    for flags in ["technician", "teacher", "teacher --since 2020-01-01"] {
        let page = measured(&log, &format!("report html --for {flags}"), 360);
        assert!(page["width"].as_u64().unwrap() <= 360, "{flags} scrolls sideways");
    }
}
