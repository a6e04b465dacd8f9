//! Who the stand lets in, and what it bounds. Its screens are tested in Chromium, by `.ci/stand`.
#![cfg(unix)]

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::common::recorder::{Recorder, tapped, wait_until};
use crate::common::{Log, midi, study};
use rustix::process::Signal;

struct Stand {
    program: Recorder,
    host: String,
    token: String,
}

impl Stand {
    fn on(log: &Log, options: &str) -> Self {
        let mut command = log.command(&format!("serve --listen 127.0.0.1:0 {options}"));
        command.env("HOME", log.folder()).env("TMPDIR", log.folder());
        command.env_remove("XDG_DATA_HOME").env_remove("XDG_CACHE_HOME");
        let program = Recorder::spawn(command, libc::SIG_DFL);
        program.wait_for("Listening to", 1);
        let printed = program.read("stdout");
        let address = printed.lines().next().unwrap().strip_prefix("http://").unwrap();
        let (host, token) = address.split_once("/?token=").unwrap();
        Self { host: host.into(), token: token.into(), program }
    }

    fn start(log: &Log) -> Self {
        Self::on(log, "--device -")
    }

    /// Sends a request whose first line begins with `start`, and leaves the answer unread.
    fn begin(&self, start: &str, headers: &[String], body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let headers: String = headers.iter().map(|line| format!("{line}\r\n")).collect();
        write!(stream, "{start} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n").unwrap();
        // A request that is refused is not read to its end.
        let _ = stream.write_all(body);
        stream
    }

    fn send(&self, start: &str, headers: &[String], body: &[u8]) -> String {
        let mut answer = Vec::new();
        let _ = self.begin(start, headers, body).read_to_end(&mut answer);
        String::from_utf8_lossy(&answer).into()
    }

    fn own_host(&self) -> String {
        format!("Host: {}", self.host)
    }

    fn get(&self, path: &str) -> String {
        let joint = if path.contains('?') { '&' } else { '?' };
        self.send(&format!("GET {path}{joint}token={}", self.token), &[self.own_host()], b"")
    }

    /// The header that a browser would send once it has opened the address.
    fn cookie(&self) -> String {
        let answer = self.get("/");
        format!("Cookie: {}", header(&answer, "set-cookie").split(';').next().unwrap())
    }

    /// The headers of a change that the stand's own page asks for.
    fn as_own_page(&self, length: u64) -> Vec<String> {
        let origin = format!("Origin: http://{}", self.host);
        vec![self.own_host(), self.cookie(), origin, format!("Content-Length: {length}")]
    }

    fn post(&self, path: &str, body: &[u8]) -> String {
        self.send(&format!("POST {path}"), &self.as_own_page(body.len() as u64), body)
    }

    fn stop(self) {
        self.program.signal(Signal::INT);
        self.program.succeeds();
    }
}

#[track_caller]
fn status(answer: &str) -> u16 {
    answer.get(9..12).and_then(|code| code.parse().ok()).expect(answer)
}

#[track_caller]
fn header<'a>(answer: &'a str, name: &str) -> &'a str {
    answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).expect(answer)
}

fn scratch_folders(log: &Log) -> usize {
    let entries = std::fs::read_dir(log.folder()).unwrap().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("pianolog-")).count()
}

#[test]
fn nothing_is_shown_without_the_token_or_the_cookie() {
    let log = study::four_flawed_days();
    let stand = Stand::start(&log);
    let wrong_cookie = format!("{}0", stand.cookie());
    for path in ["/", "/songs/1", "/events", "/part/score?song=1", "/static/stand.js", "/?token=0"]
    {
        for cookie in ["Cookie: other=1".into(), wrong_cookie.clone()] {
            let answer = stand.send(&format!("GET {path}"), &[stand.own_host(), cookie], b"");
            assert_eq!(status(&answer), 403, "{path}");
            assert!(!answer.contains("Study") && !answer.contains("set-cookie"), "{answer}");
        }
    }
    let answer = stand.get("/songs/1");
    assert!(status(&answer) == 200 && answer.contains("Study"), "{answer}");
    assert!(header(&answer, "set-cookie").ends_with("; HttpOnly; SameSite=Strict"));
    assert!(header(&answer, "content-security-policy").starts_with("default-src 'none'; "));
    assert_eq!(header(&answer, "cache-control"), "no-store");
}

#[test]
fn the_cookie_outlasts_a_restart_but_not_signing_out_and_opens_no_other_log() {
    let log = Log::new();
    let first = Stand::start(&log);
    let (cookie, token) = (first.cookie(), first.token.clone());
    first.stop();
    let with_cookie =
        |stand: &Stand| status(&stand.send("GET /", &[stand.own_host(), cookie.clone()], b""));

    let second = Stand::start(&log);
    assert_eq!(with_cookie(&second), 200);
    assert_eq!(
        status(&second.send(&format!("GET /?token={token}"), &[second.own_host()], b"")),
        403
    );
    second.stop();
    assert_eq!(with_cookie(&Stand::on(&log, "--device - --db other.db")), 403);
    assert_eq!(with_cookie(&Stand::on(&log, "--device - --sign-out")), 403);
    assert_eq!(with_cookie(&Stand::start(&log)), 403);

    let files = walkdir::WalkDir::new(log.folder()).into_iter().flatten();
    let secrets = files.filter(|file| file.path().parent().unwrap().ends_with("stands"));
    let modes =
        secrets.map(|file| std::fs::metadata(file.path()).unwrap().permissions().mode() & 0o777);
    assert_eq!(Vec::from_iter(modes), [0o600; 2]);
}

#[test]
fn another_name_for_the_host_is_refused_and_so_is_a_change_from_another_site() {
    let log = Log::new();
    let stand = Stand::start(&log);
    let renamed = ["Host: stand.example.org".into(), stand.cookie()];
    assert_eq!(status(&stand.send("GET /", &renamed, b"")), 403);

    let form = b"minutes=5";
    for origin in [
        "X-No-Origin: 1",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Origin: http://example.org",
    ] {
        let mut headers = stand.as_own_page(form.len() as u64);
        headers[2] = origin.into();
        for path in ["/do/log-minutes", "/upload?name=x.txt"] {
            assert_eq!(
                status(&stand.send(&format!("POST {path}"), &headers, form)),
                403,
                "{origin}"
            );
        }
    }
    assert_eq!(status(&stand.get("/do/log-minutes?minutes=5")), 404);
    assert!(log.rows("export performances").is_empty());
    assert_eq!(status(&stand.post("/do/log-minutes", form)), 200);
    assert_eq!(log.rows("export performances").len(), 1);
}

#[test]
fn other_computers_are_let_in_only_on_request() {
    let log = Log::new();
    assert!(log.fails("serve --device - --listen 0.0.0.0:0").contains("add --lan"));
    assert!(!log.db().exists());
    let stand = Stand::on(&log, "--device - --lan");
    stand.program.wait_for("█▀▀▀▀▀█", 3);
    let taken = log.fails(&format!("serve --device - --listen {}", stand.host));
    assert!(taken.contains("running already?"), "{taken}");
}

#[test]
fn bad_requests_name_their_cause_and_change_nothing() {
    let log = study::four_flawed_days();
    let (stand, before) = (Stand::start(&log), log.ok("export performances"));
    for (path, code, cause) in [
        ("/songs/99", 404, "There is no song 99"),
        ("/takes/1e9", 404, "no such page"),
        ("/static/../../log.db", 404, "no such page"),
        ("/engraver/x/verovio.mjs", 404, "needs the engraver"),
        ("/takes?until=soon", 400, "will not do for the until"),
        ("/takes?until=-262143-01-01", 400, "year"),
        ("/part/roll?performance=1&from=NaN", 400, "give a number"),
        ("/practise?song=1&bars=90", 400, "no bar"),
        ("/takes/1/notation?bpm=inf", 400, "inf"),
        ("/takes/1/notation?upbeat=-1e99", 400, "upbeat"),
    ] {
        let answer = stand.get(path);
        assert!(status(&answer) == code && answer.contains(cause), "{path}: {answer}");
    }
    for (action, form, cause) in [
        ("remove-take", "", "performance is missing"),
        ("choose-player", "player=7", "7"),
        ("log-minutes", "minutes=1e99", "give a number"),
        ("drill", "song=1&bars=3&name=x", "choose more bars"),
    ] {
        let answer = stand.post(&format!("/do/{action}"), form.as_bytes());
        assert!(status(&answer) / 100 == 4 && answer.contains(cause), "{action}: {answer}");
    }
    assert_eq!(log.ok("export performances"), before);
    log.assert_sound();
}

#[test]
fn forms_and_uploads_are_bounded_and_no_upload_is_left_behind() {
    let log = Log::new();
    let stand = Stand::start(&log);
    assert_eq!(status(&stand.post("/do/add-name", &[b'n'; 70_000])), 413);
    assert_eq!(status(&stand.send("POST /upload", &stand.as_own_page(5_000_000_000), b"")), 413);
    let mut chunked = stand.as_own_page(0);
    chunked[3] = "Transfer-Encoding: chunked".into();
    assert_eq!(status(&stand.send("POST /upload", &chunked, b"0\r\n\r\n")), 411);

    let take = midi::file(&midi::wandering(1, 40));
    let broken = stand.begin("POST /upload?name=a.mid", &stand.as_own_page(3_000_000_000), &take);
    wait_until(|| "the upload to begin".into(), || scratch_folders(&log) == 1);
    assert_eq!(status(&stand.send("POST /upload", &stand.as_own_page(2_000_000_000), b"")), 503);
    drop(broken);

    assert_eq!(status(&stand.post("/upload?name=../log.db", &take)), 200);
    wait_until(|| stand.get("/add"), || stand.get("/add").contains("Imported 1 performance"));
    wait_until(|| "the uploads to be removed".into(), || scratch_folders(&log) == 0);
    assert_eq!(log.presses(), 40);
}

#[test]
fn browsers_that_read_nothing_or_take_every_connection_cost_no_note() {
    let log = Log::new();
    let mut stand = Stand::start(&log);
    let headers = [stand.own_host(), stand.cookie()];
    let deaf = Vec::from_iter((0..30).map(|_| stand.begin("GET /events", &headers, b"")));
    let status_of = |mut stream: &TcpStream| {
        let mut start = [0; 12];
        stream.read_exact(&mut start).map(|()| status(&String::from_utf8_lossy(&start))).ok()
    };
    assert_eq!(deaf.iter().filter(|stream| status_of(stream) == Some(503)).count(), 30 - 24);
    let silent = Vec::from_iter((0..60).map(|_| TcpStream::connect(&stand.host).unwrap()));
    let waiting = stand.begin("GET /", &headers, b"");
    waiting.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
    assert_eq!(status_of(&waiting), None);

    stand.program.play(&tapped(&Vec::from_iter(21..=108)));
    log.wait_for_journalled(2 * 88);
    // The connections that say nothing are dropped in time, which lets the one that waits in.
    waiting.set_read_timeout(None).unwrap();
    assert_eq!(status_of(&waiting), Some(200));
    stand.stop();
    drop((deaf, silent));
    assert_eq!(log.keys(), Vec::from_iter(21..=108));
}

#[test]
fn the_stand_outlives_its_input_and_a_named_pipe_can_be_played_to_again() {
    let log = Log::new();
    let mut stand = Stand::start(&log);
    stand.program.play(&tapped(&[60]));
    stand.program.close_stdin();
    stand.program.wait_for("The stand goes on", 1);
    assert!(stand.get("/takes").contains("Free playing"));
    stand.stop();

    assert!(
        std::process::Command::new("mkfifo").arg(log.path("piano")).status().unwrap().success()
    );
    let stand = Stand::on(&log, "--device piano");
    for (take, key) in [(1, 62), (2, 64)] {
        std::fs::write(log.path("piano"), tapped(&[key])).unwrap();
        stand.program.wait_for("Stored performance", take);
    }
    stand.stop();
    assert_eq!(log.keys(), [60, 62, 64]);
}

#[test]
fn undo_takes_back_only_what_was_offered_and_no_take_changes_hands() {
    let log = Log::new();
    log.ok("player add Pupil");
    let mut stand = Stand::start(&log);
    let undo = |stand: &Stand, step: &str| {
        let form = form_urlencoded::Serializer::new("finish=yes".to_owned())
            .append_pair("step", step)
            .finish();
        status(&stand.post("/do/undo", form.as_bytes()))
    };
    let latest = || pianolog::Tracker::open(log.db()).unwrap().next_undo().unwrap().unwrap();
    assert_eq!(status(&stand.post("/do/log-minutes", b"minutes=5")), 200);
    let offered = latest();
    assert_eq!(status(&stand.post("/do/choose-player", b"player=2")), 200);
    assert_eq!(undo(&stand, &offered), 400);

    stand.program.play(&tapped(&[60, 62]));
    log.wait_for_journalled(4);
    assert_eq!(undo(&stand, &latest()), 200);
    assert_eq!(log.column("export performances", "player"), ["default", "Pupil"]);
    // The one who is now playing has recorded nothing.
    assert_eq!(status(&stand.post("/do/mark", b"")), 404);
}

#[test]
fn the_demonstration_leaves_nothing_behind() {
    let log = Log::new();
    let stand = Stand::on(&log, "--demo");
    assert!(stand.get("/songs").contains("Minuet in G"));
    stand.stop();
    assert_eq!(std::fs::read_dir(log.folder()).unwrap().count(), 0);
}
