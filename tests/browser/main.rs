//! Opens the pages of `solve --html` in headless Chromium, which must be on `PATH`: `cargo test --test browser`
//!
//! Writes a screenshot of each page to `target/tmp`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};

/// Renders the page for `solve` with `arguments`, runs `drive.js` in it, and returns that script's report.
fn run_page(screenshot_name: &str, arguments: &[&str]) -> Json {
    let directory = tempfile::tempdir().unwrap();
    let page_path = directory.path().join("page.html");
    let mut minsteps = Command::new(env!("CARGO_BIN_EXE_minsteps"));
    let output = minsteps.arg("solve").args(arguments).arg("--html").arg(&page_path).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let html = std::fs::read_to_string(&page_path).unwrap();
    std::fs::write(&page_path, format!("{html}<script>{}</script>", include_str!("drive.js"))).unwrap();

    let report = parse_report(&dump_dom(&page_path, screenshot_name));
    assert_eq!(report["hasTwoThemes"], true);
    assert_eq!(report["fitsNarrowViewport"], true);
    assert_eq!(report["injectedElementCount"], 0);
    report
}

/// Returns the DOM of the page after its scripts have finished.
fn dump_dom(page_path: &Path, screenshot_name: &str) -> String {
    let screenshot_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(screenshot_name).with_extension("png");
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--no-first-run"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--virtual-time-budget=100000", "--window-size=500,900", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", page_path.with_file_name("profile").display()));
    chromium.arg(format!("--screenshot={}", screenshot_path.display()));
    // Chromium does not start as root with its sandbox enabled.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&page_path.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    String::from_utf8(chromium.arg(page_path).output().expect("`chromium` is on PATH").stdout).unwrap()
}

/// Decodes the `output` element, which holds JSON as comma-separated decimal bytes.
fn parse_report(dom: &str) -> Json {
    let (_, rest) = dom.rsplit_once("<output>").expect("`drive.js` ran to completion");
    let (encoded_report, _) = rest.split_once("</output>").unwrap();
    let bytes: Vec<u8> = encoded_report.split(',').map(|byte| byte.parse().unwrap()).collect();
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn controls_step_seek_and_play() {
    let report = run_page("hanoi", &["hanoi", "--set", "discs=2"]);
    let [start, one, two, three] = ["Start", "Move 1 of 3: 1>2", "Move 2 of 3: 1>3", "Move 3 of 3: 2>3"];
    assert_eq!(report["buttons"], json!([one, two, one, three, start]));
    assert_eq!(report["keys"], json!([one, three, two, start]));
    assert_eq!(report["scrubbed"], two);
    assert_eq!(report["played"], json!([three, "Play"]));
    assert_eq!(report["variables"], json!(["peg", "3", "3"]));
}

#[test]
fn multi_cell_pieces_render_as_one_shape() {
    let pieces = run_page("klotski", &["klotski"])["pieces"].take();
    assert_eq!(pieces.as_object().unwrap().len(), 10);
    assert_eq!(pieces["X"], "2x2 translate(1px, 3px)");
}

#[test]
fn cube_uses_the_colors_of_its_puzzle_file() {
    let report = run_page("cube", &["rubiks-cube", "--scramble", "R U F"]);
    assert_eq!(report["fills"].as_array().unwrap().len(), 6);
    assert_eq!(report["pieces"], json!({}));
    assert!(report["fills"].as_array().unwrap().contains(&json!("rgb(216, 56, 46)")));
}

#[test]
fn markup_in_names_is_not_interpreted() {
    let markup = "</script><img src=x><b>/* data */";
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!(
        "name = '{markup}'\nstart = '<b> <img>'\ngoal = '<img> <b>'\nboard.cols = 2\nvars.v = ['{markup}']\nmoves.'{markup}' = 'swap(0, 1)'"
    );
    std::fs::write(&file, text).unwrap();
    let report = run_page("markup", &[file.path().to_str().unwrap()]);
    assert_eq!(report["title"], markup);
    assert_eq!(report["variables"], json!(["v", markup]));
    assert_eq!(report["played"][0], format!("Move 1 of 1: {markup}"));
    assert!(report["pieces"].get("<img>").is_some());
}
