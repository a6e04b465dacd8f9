//! What is said of trouble, goals and the day's plan, in every view.

use super::{counted, date, days, joined, share};
use crate::model::{
    BarRange, BarTally, Goal, GoalProgress, Habit, HabitKind, Hand, Micros, NoteNames, Obstacle,
    Plan, Readiness, Reason, Repetition, SpeltKey, Suggestion, Trouble,
};
use crate::render::words::{duration, plain};

pub const NOTHING_NEXT: &str =
    "Nothing is pressing: no open goal, no song in hand and no kept song that is due.";
/// The most ranges of bars in a list, trouble spots in a passage, and notes in a bar that are named.
const RANGES_NAMED: usize = 4;
const SPOTS_NAMED: usize = 3;
const NOTES_NAMED: usize = 3;

/// `Minuet, bars 21-24`.
pub fn passage(title: &str, bars: &Option<BarRange>) -> String {
    match bars {
        None => plain(title),
        Some(_) => format!("{}, {}", plain(title), ranges(bars.as_slice())),
    }
}

/// `bar 7`, or `bars 1-8, 17-24 and 3 more places`.
pub fn ranges(ranges: &[BarRange]) -> String {
    let is_one = matches!(ranges, [only] if only.first() == only.last());
    format!("{} {}", if is_one { "bar" } else { "bars" }, numbers(ranges))
}

/// The same without the first word.
pub fn numbers(ranges: &[BarRange]) -> String {
    let named = Vec::from_iter(ranges.iter().take(RANGES_NAMED).map(BarRange::to_string));
    let more = (ranges.len() - named.len()) as i64;
    let more = (more > 0).then(|| counted(more, "more place", "more places"));
    plain(&joined([Some(named.join(", ")), more], " and "))
}

/// `reach ♩=90 on 5 days by 8 Jan 2027`.
pub fn target(goal: &Goal) -> String {
    let mut words = goal.tempo.map_or("play it".into(), |tempo| format!("reach ♩={tempo}"));
    if goal.days > 1 {
        words += &format!(" on {} days", goal.days);
    }
    words.extend(goal.due_on.map(|due| format!(" by {}", date(due))));
    words
}

/// `72 of 80`, for a goal with a tempo whose bars have been played.
pub fn tempo_so_far(progress: &GoalProgress) -> Option<String> {
    let (now, wanted) = progress.latest_tempo.or(progress.best_tempo).zip(progress.goal.tempo)?;
    Some(format!("{now:.0} of {wanted}"))
}

/// `♩=72 of 80, 2 of 5 days`.
pub fn so_far(progress: &GoalProgress) -> String {
    let goal = &progress.goal;
    let is_rough = goal.tempo.is_some_and(|it| progress.latest_tempo >= Some(it.into()))
        && progress.done_on.is_empty();
    let tempo = match (tempo_so_far(progress), goal.tempo) {
        (Some(words), _) if is_rough => Some(format!("♩={words}, to be shown without slips")),
        (Some(words), _) => Some(format!("♩={words}")),
        (None, wanted) => wanted.map(|wanted| format!("♩={wanted}, not played yet")),
    };
    let days = format!("{} of {}", progress.done_on.len(), days(goal.days.into()));
    let due = goal.due_on.map(|due| match progress.is_overdue {
        true => format!("overdue since {}", date(due)),
        false => format!("by {}", date(due)),
    });
    joined([tempo, Some(days), due], ", ")
}

/// The day on which a goal was met, or else how far it has come.
pub fn standing(progress: &GoalProgress) -> String {
    progress.met_on().map_or_else(|| so_far(progress), |day| format!("✓ met on {}", date(day)))
}

/// `Clean, ♩=72`, or `2 mistakes, 1 stop, ♩=72`.
pub fn repetition(it: &Repetition) -> String {
    let some = |number: u32, one, many| (number > 0).then(|| counted(number.into(), one, many));
    let parts = [
        it.is_clean().then(|| "Clean".into()),
        some(it.mistakes, "mistake", "mistakes"),
        some(it.stops, "stop", "stops"),
        it.tempo.map(|tempo| format!("♩={tempo:.0}")),
    ];
    joined(parts, ", ")
}

/// `♩=72, 8% wrong, 2 stops`.
pub fn run_through(tally: &BarTally) -> String {
    let stops = counted(tally.stops.into(), "stop", "stops");
    let wrong = tally.wrong_share().map(|wrong| format!("{} wrong", share(wrong)));
    joined([tally.tempo().map(|tempo| format!("♩={tempo:.0}")), wrong, Some(stops)], ", ")
}

/// A heading for a piece with a date, and the lines under it.
pub fn readiness(progress: &GoalProgress, readiness: &Readiness) -> (String, Vec<String>) {
    let when = progress.goal.due_on.map(|due| format!(", for {}", date(due))).unwrap_or_default();
    let verdict = if readiness.obstacles.is_empty() { "ready" } else { "not ready" };
    let played = readiness.run_throughs.iter();
    let mut lines = Vec::from_iter(
        played.map(|run| format!("Run-through on {}: {}.", date(run.day), run_through(&run.tally))),
    );
    let obstacle = |obstacle: &Obstacle| match obstacle {
        Obstacle::Unplayed(bars) => format!("{} not played", ranges(bars)),
        Obstacle::NoRunThrough => "no run-through in the last two weeks".into(),
        Obstacle::Tempo(tempo) => format!("♩={tempo:.0} of {}", progress.goal.tempo.unwrap_or(0)),
        Obstacle::WrongNotes(wrong) => format!("{} wrong notes", share(*wrong)),
        Obstacle::Stops(stops) => counted((*stops).into(), "stop", "stops"),
        Obstacle::Trouble(bars) => format!("trouble in {}", ranges(bars)),
    };
    if !readiness.obstacles.is_empty() {
        let obstacles = Vec::from_iter(readiness.obstacles.iter().map(obstacle));
        lines.push(format!("In the way: {}.", obstacles.join("; ")));
    }
    (format!("{}{when}: {verdict}", plain(&progress.song)), lines)
}

fn hand(hand: Option<Hand>) -> String {
    hand.map_or("a hand".into(), |hand| format!("the {} hand", hand.name()))
}

/// The first habit, with any others that are the same thing in the same hand.
fn habits(all: &[Habit], names: NoteNames) -> Option<String> {
    let first = all.first()?;
    let is_alike = |it: &&Habit| match (first.kind, it.kind) {
        (HabitKind::InPlaceOf(meant), HabitKind::InPlaceOf(other)) => {
            let letters = |keys: [SpeltKey; 2]| keys.map(|key| key.letter(names));
            letters([first.key, meant]) == letters([it.key, other])
        }
        (kind, other) => kind == other,
    };
    let (mut keys, mut times) = (Vec::new(), 0);
    for habit in all.iter().filter(|it| it.hand == first.hand).filter(is_alike) {
        let key = habit.key.name(names);
        if !keys.contains(&key) && keys.len() < NOTES_NAMED {
            keys.push(key.clone());
        }
        times += habit.times * u32::from(keys.contains(&key));
    }
    let (last, who) = (keys.pop()?, hand(first.hand));
    let is_one = keys.is_empty();
    let keys = if is_one { last } else { format!("{} and {last}", keys.join(", ")) };
    let what = match first.kind {
        HabitKind::InPlaceOf(meant) if is_one => {
            format!("{who} plays {keys} for {}", meant.name(names))
        }
        // It is the same note in several octaves.
        HabitKind::InPlaceOf(meant) => {
            format!("{who} plays {} for {}", first.key.letter(names), meant.letter(names))
        }
        HabitKind::Added => format!("{who} adds {keys}"),
        HabitKind::LeftOut => format!("{who} leaves out {keys}"),
        HabitKind::Unsounded => {
            format!(
                "{who} is so soft that {keys} {} to sound",
                if is_one { "fails" } else { "fail" }
            )
        }
        HabitKind::Missed if first.hand.is_none() => format!("{keys} missed"),
        HabitKind::Missed => format!("{who} misses {keys}"),
    };
    Some(format!("{what}, {times} times"))
}

/// `the right hand plays F4 for F♯4, 9 times`, or `a stop in 4 of 5 plays`.
pub fn trouble(trouble: &Trouble, names: NoteNames) -> String {
    let some_of =
        |what: &str, some: u32, plays| format!("{what} in {} of {plays} plays", some.min(plays));
    let mistakes = trouble.mistakes.as_ref().map(|it| {
        habits(&trouble.habits, names).unwrap_or_else(|| {
            let fault = match it.missed > 2 * it.slips {
                _ if trouble.is_too_soft => "notes too soft to sound",
                true => "notes left out",
                false => "wrong notes",
            };
            let whose = trouble.hand.map(|_| format!(", in {}", hand(trouble.hand)));
            some_of(fault, it.faulty_plays, it.plays) + &whose.unwrap_or_default()
        })
    });
    let stops = trouble.stops.as_ref().map(|it| some_of("a stop", it.stopped_plays, it.plays));
    joined([mistakes, stops], "; ")
}

/// What to do about it.
pub fn remedy(trouble: &Trouble) -> &'static str {
    match trouble.habits.first().map(|habit| habit.kind) {
        _ if trouble.mistakes.is_none() => "Play into it from the bar before.",
        Some(HabitKind::InPlaceOf(_) | HabitKind::Added) => "Check it against the score.",
        Some(HabitKind::Unsounded) => "Play to the bottom of the keys.",
        None if trouble.is_too_soft => "Play to the bottom of the keys.",
        Some(_) => "Listen for it with that hand alone.",
        None if trouble.hand.is_some() => "Take that hand alone first.",
        None => "Take the hands apart first.",
    }
}

pub fn reason(reason: &Reason, names: NoteNames) -> String {
    match reason {
        Reason::Goal(goal) => format!("Goal: {}.", so_far(goal)),
        Reason::Trouble(spots) => {
            let said = |(bar, spot): &(String, _)| {
                format!("Bar {}: {}.", plain(bar), trouble(spot, names))
            };
            let remedy = spots.first().map(|(_, worst)| remedy(worst).into());
            joined(spots.iter().take(SPOTS_NAMED).map(said).map(Some).chain([remedy]), " ")
        }
        Reason::Mended => "Mended today.".into(),
        Reason::Due(Some(last), interval) => format!(
            "A kept song, last played on {} and due after {}.",
            date(*last),
            days((*interval).into())
        ),
        Reason::Due(None, _) => "A kept song that has not been played yet.".into(),
        Reason::WarmUp(last) => {
            format!("A gentle run-through, after a break since {}.", date(*last))
        }
        Reason::Review => "Play it through, as far as you know it, without going back.".into(),
    }
}

/// `Minuet, bars 13-15, 8 min, from ♩=110`, with the time that it has had.
pub fn task(it: &Suggestion) -> String {
    let minutes = it.minutes.map(|minutes| match it.played < Micros::from_secs(60) {
        _ if it.is_done => "done".into(),
        true => format!("{minutes} min"),
        false => format!("{} of {minutes} min", it.played.0 / 60_000_000),
    });
    let tempo = it.tempo.filter(|_| !it.is_done).map(|tempo| format!("from ♩={tempo}"));
    joined([Some(passage(&it.song.title, &it.bars)), minutes, tempo], ", ")
}

/// `30 min, 1 of 4 done`.
pub fn plan_so_far(plan: &Plan) -> Option<String> {
    let today = plan.today();
    let minutes: i64 = today.iter().filter_map(|it| it.minutes).map(i64::from).sum();
    let done = today.iter().filter(|it| it.is_done).count();
    let done = (done > 0).then(|| format!("{done} of {} done", today.len()));
    (minutes > 0).then(|| joined([Some(duration(Micros::from_secs(60 * minutes))), done], ", "))
}
