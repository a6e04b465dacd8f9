//! Work that must grow in line with the log. It is measured by the bytes allocated, which rise with
//! every row or note that is read but, unlike time, do not depend on the machine.

mod common;

use std::alloc::System;

use common::Log;
use common::midi::{file, later, wandering};
use pianolog::log::{Edit, SessionId};
use pianolog::{Filter, Tracker};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn bytes_allocated(log: &Log, work: impl FnOnce(&mut Tracker)) -> usize {
    let mut tracker = Tracker::open(log.db()).unwrap();
    let region = Region::new(ALLOCATOR);
    work(&mut tracker);
    region.change().bytes_allocated
}

/// The work of giving one file's takes to another player, and then of removing them.
fn edit_and_remove(takes: u32) -> [usize; 2] {
    let log = Log::new();
    let notes = (0..takes).flat_map(|take| later(&wandering(take.into(), 4), take * 70_000));
    log.write("2026-03-01 10.00.00.mid", file(&notes.collect::<Vec<_>>()));
    log.ok("import '2026-03-01 10.00.00.mid'");
    log.ok("player add Pupil");
    let edit = bytes_allocated(&log, |log| {
        let mut changes = Edit::default();
        changes.player = log.players().unwrap().last().map(|player| player.id);
        log.edit_sessions(&[SessionId(1)], &changes).unwrap();
    });
    let remove = bytes_allocated(&log, |log| {
        let all = log.performances(&Filter::default()).unwrap();
        assert_eq!(all.len(), takes as usize);
        log.remove_performances(&all.iter().map(|one| one.id).collect::<Vec<_>>()).unwrap();
    });
    [edit, remove]
}

/// The work of checking a log that has a service for every five days of playing.
fn check(services: usize) -> usize {
    let log = Log::new();
    let first = chrono::NaiveDate::from_ymd_opt(2020, 1, 1).unwrap();
    let days = || first.iter_days().take(5 * services);
    days().for_each(|day| _ = log.write(&format!("in/{day}.txt"), "2\nDo4 Sol6\n"));
    log.ok("import in");
    days()
        .step_by(5)
        .for_each(|day| _ = log.ok(&format!("piano service --kind tuning --at {day}")));
    bytes_allocated(&log, |log| assert!(log.check().unwrap().is_sound()))
}

/// One test, since the allocator counts for every thread.
#[test]
fn ten_times_the_size_takes_at_most_fifteen_times_the_work() {
    let ([edit, remove], [long_edit, long_remove]) = (edit_and_remove(40), edit_and_remove(400));
    for (what, small, large) in [
        ("session edit", edit, long_edit),
        ("performance rm", remove, long_remove),
        ("check", check(10), check(100)),
    ] {
        assert!(large <= 15 * small, "{what} allocated {small} bytes, and then {large}");
    }
}
