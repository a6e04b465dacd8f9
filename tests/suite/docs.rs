//! The documentation is true: its commands run, its queries answer, and it leaves no command out.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::Log;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn page(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap().replace("\r\n", "\n")
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

/// A log in a folder that has a copy of the sample files.
fn beside_the_examples() -> Log {
    let log = Log::new();
    for entry in walkdir::WalkDir::new(root().join("examples")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            log.write(
                path.strip_prefix(root()).unwrap().to_str().unwrap(),
                fs::read(&path).unwrap(),
            );
        }
    }
    log
}

/// Runs every line of the page's `sh` blocks, none of which may even warn.
fn follow(log: &Log, name: &str) -> Vec<String> {
    let run = |line: &str| {
        let arguments = line
            .strip_prefix("cargo run --release -- ")
            .or(line.strip_prefix("pianolog"))
            .expect(line);
        let outcome = log.run(arguments);
        let is_clean = outcome.code == Some(0) && !outcome.stderr.contains("warning:");
        assert!(is_clean, "{line}: {}", outcome.stderr);
        outcome.stdout
    };
    blocks(&page(name), "sh").concat().lines().map(run).collect()
}

#[test]
fn the_readmes_commands_run_and_the_first_shows_wear_and_travel() {
    let log = beside_the_examples();
    let printed = follow(&log, "README.md");
    assert!(printed[0].contains("Wear") && printed[0].contains("thumb"), "{}", printed[0]);
    assert!(log.path("practice.html").exists() && log.path("take.musicxml").exists());
}

#[test]
fn the_pianists_commands_run_and_the_example_queries_answer() {
    let log = beside_the_examples();
    assert!(follow(&log, "docs/pianist.md").last().unwrap().starts_with("ok"));
    let queries = blocks(&page("docs/schema.md"), "sql");
    assert!(!queries.is_empty());
    for sql in queries {
        assert!(
            !log.rows(&format!("query {} --format csv", shlex::try_quote(&sql).unwrap()))
                .is_empty(),
            "{sql}"
        );
    }
}

#[test]
fn the_teachers_week_brings_the_playing_to_the_studio_and_the_goal_to_the_pupil() {
    let log = beside_the_examples();
    let printed = follow(&log, "docs/teacher.md").concat();
    assert!(printed.contains("lesson.db: added 1 goal"), "{printed}");
    assert!(fs::read_to_string(log.path("studio.html")).unwrap().contains("Pupil"));
}

#[test]
fn the_technicians_month_ends_with_both_services_on_record() {
    let log = beside_the_examples();
    follow(&log, "docs/technician.md");
    assert_eq!(fs::read_to_string(log.path("services.csv")).unwrap().lines().count(), 3);
}

#[test]
fn the_documented_columns_are_the_printed_ones() {
    let log = beside_the_examples();
    log.ok("song add examples/songs");
    log.ok("import examples/practice");
    let mut checked = 0;
    for (name, asking) in
        [("columns", "{} --format csv"), ("schema", "query 'SELECT * FROM {}' --format csv")]
    {
        // Such a row begins with what to ask for, and ends with its columns.
        let page = page(&format!("docs/{name}.md"));
        let tables = page.split("## Meanings").next().unwrap();
        for row in tables.lines().filter(|line| line.starts_with("| `")) {
            let quoted: Vec<_> = row.split('`').collect();
            let subject = quoted[1].replace("ID", "1").replace("SONG", "minuet");
            let csv = log.ok(&asking.replace("{}", &subject));
            assert_eq!(csv.lines().next().unwrap(), quoted[quoted.len() - 2], "{subject}");
            checked += 1;
        }
    }
    assert!(checked > 20);
}

/// This command and all below it, each with its help and whether it is a last one.
fn commands(log: &Log, name: &str) -> Vec<(String, String, bool)> {
    let help = log.ok(&format!("{name} --help"));
    // The program's own commands stand under several headings, and those of a command under one.
    let is_listing = |part: &&str| match part.split_once(":\n") {
        Some((heading, _)) if name.is_empty() => !["Options", "Examples"].contains(&heading),
        Some((heading, _)) => heading == "Commands",
        None => false,
    };
    let lines = help.split("\n\n").filter(is_listing).flat_map(str::lines);
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below: Vec<_> = names
        .filter(|word| !["", "help"].contains(word))
        .map(|word| format!("{name} {word}"))
        .collect();
    let mut all = vec![(name.trim().to_owned(), help.clone(), below.is_empty())];
    all.extend(below.iter().flat_map(|name| commands(log, name)));
    all
}

#[test]
fn every_command_is_documented_has_an_example_and_is_in_the_manual_page() {
    let log = Log::new();
    let (documented, manual, all) = (page("docs/commands.md"), log.ok("man"), commands(&log, ""));
    assert!(all.len() > 50);
    for (name, help, is_last) in all {
        let examples =
            help.split_once("\nExample").unwrap_or_else(|| panic!("{name} has no example")).1;
        assert!(examples.contains(&format!("pianolog {name}")), "{name}");
        if is_last {
            assert!(documented.contains(&format!("`{name}")), "{name} is not in docs/commands.md");
            assert!(
                manual.contains(&format!(".SS pianolog {name}\n")),
                "{name} is not in the manual page"
            );
        }
    }
    assert!(log.ok("completions zsh").contains("--service-interval"));
}

/// What a link must put after `#` to reach this heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches(['#', ' ']).to_lowercase();
    words.replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
}

#[test]
fn every_link_between_pages_leads_to_its_page_and_heading() {
    let docs = walkdir::WalkDir::new(root().join("docs")).into_iter();
    let mut pages: Vec<PathBuf> = docs.map(|entry| entry.unwrap().into_path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.extend(["README.md", "CHANGELOG.md", "examples/README.md"].map(|name| root().join(name)));
    for path in pages {
        for link in fs::read_to_string(&path).unwrap().split("](").skip(1) {
            let link = link.split(')').next().unwrap();
            // The fuzz targets are left out of the published crate.
            if link.starts_with("http") || link.contains("fuzz") {
                continue;
            }
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            let leads_there = target.exists() && (section.is_empty() || has_section());
            assert!(leads_there, "{}: {link}", path.display());
        }
    }
}
