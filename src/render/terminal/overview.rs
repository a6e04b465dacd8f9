//! Bare `pianolog`: am I keeping it up, and what should I practise next?

use std::collections::HashSet;

use chrono::Datelike;

use super::screen::Align::{Fit, Left, Right};
use super::screen::{BAR, GOOD, QUIET, Screen, Text, bar, styled};
use super::{debrief, next};
use crate::model::{Debrief, Micros, Overview, ScalePractice, SongPractice, Totals};
use crate::render::phrases::{self, WEEKDAYS, Wording};
use crate::render::scale::Scale;
use crate::render::words::{duration, plain};

const SONGS_SHOWN: usize = 5;
const BAR_WIDTH: usize = 30;

pub fn overview(overview: &Overview, wording: Wording) -> String {
    if overview.log_is_empty && overview.plan.next.is_empty() {
        return welcome(overview.songs);
    }
    let mut screen = Screen::default();
    let date = overview.today.format("%A %-d %B %Y");
    screen.heading(&match phrases::name(&overview.player) {
        Some(name) => format!("{name}, {date}"),
        None => date.to_string(),
    });
    screen.gap();
    let weekday = overview.today.weekday().num_days_from_monday() as usize;
    let (today, goal) = (overview.week[weekday], overview.plan.daily_goal);
    // Presses and travel come after the debrief, unless they are all that today has.
    let is_timed = today.practice() > Micros::ZERO;
    screen.field("Today", &if is_timed { phrases::time(today) } else { wording.totals(today) });
    screen.field("Goal", &goal_for_today(today, goal));
    let lapse = overview.last_practised.filter(|_| overview.streak == 0);
    let lapse = lapse.map(|day| format!("; last played {}", wording.last_played(Some(day))));
    screen.field("Streak", &(phrases::days(overview.streak) + &lapse.unwrap_or_default()));
    let has_news = |it: &&Debrief| !it.pieces.is_empty() || it.totals.presses > 0;
    if let Some(latest) = overview.debrief.as_ref().filter(has_news) {
        screen.heading(&format!("Latest session, {}", wording.last_played(Some(latest.day))));
        debrief::write(&mut screen, latest, wording);
    }
    week(&mut screen, overview, weekday);

    if !overview.recent_songs.is_empty() {
        screen.heading("Recent songs");
        let time = format!("in {} days", Overview::RECENT_DAYS);
        let row = |song: &SongPractice| {
            [
                plain(&song.song.title).into(),
                duration(song.practice.totals.practice()).into(),
                styled(QUIET, wording.last_played(song.last_played)),
            ]
        };
        let rows = overview.recent_songs.iter().take(SONGS_SHOWN).map(row);
        screen.table([("", Fit), (&time, Right), ("last played", Left)], rows);
    }
    screen.gap();
    if let Some(words) = scales(&overview.recent_scales, wording) {
        screen.field("Scales", &words);
    }
    screen.field("Odometer", &wording.totals(overview.lifetime));
    if overview.lifetime == Totals::default() && !overview.log_is_empty {
        screen.gap();
        screen.line("Others have played: pianolog report today --player NAME");
    }
    if overview.can_discover {
        screen.gap();
        screen.line("A piece that is no song yet keeps coming back: pianolog song discover");
    }
    next::dated_pieces(&mut screen, &overview.plan.goals);
    screen.heading(&next::title(&overview.plan));
    next::list(&mut screen, overview.plan.today(), 1, wording);
    screen.finish()
}

fn welcome(songs: usize) -> String {
    let mut screen = Screen::default();
    screen.heading(&match songs {
        0 => "The log is empty. Try one of these:".into(),
        _ => {
            let songs = phrases::counted(songs as i64, "song", "songs");
            format!("The log has {songs}, and no playing yet. Try one of these:")
        }
    });
    screen.gap();
    let commands = [
        ("pianolog song add SCORE", "add a piece, so that its bars are followed"),
        ("pianolog record", "count what you play on a MIDI piano"),
        ("pianolog import FILE.mid", "count a recording, or a folder of them"),
        ("pianolog log --minutes 20", "note practice that was not recorded"),
    ];
    let rows = commands.map(|(command, effect)| [styled(GOOD, command), effect.into()]);
    screen.table([("", Left); 2], rows);
    screen.gap();
    screen.line("pianolog --help lists every command.");
    screen.finish()
}

fn scales(rows: &[ScalePractice], wording: Wording) -> Option<String> {
    let last = wording.last_played(Some(rows.iter().map(|row| row.last_played).max()?));
    let runs = phrases::counted(rows.iter().map(|row| row.tally.runs).sum(), "run", "runs");
    let tonics: HashSet<_> = rows.iter().map(|row| row.scale.tonic).collect();
    let (keys, days) = (tonics.len(), Overview::RECENT_DAYS);
    Some(format!("{runs} in {days} days, on {keys} of the 12 tonics; last played {last}"))
}

fn goal_for_today(today: Totals, goal: Option<Micros>) -> String {
    match goal {
        None => "none; set one with: pianolog config goal 30".into(),
        Some(goal) if today.practice() >= goal => format!("{} a day, met", duration(goal)),
        Some(goal) => {
            format!("{} a day, {} to go", duration(goal), duration(goal - today.practice()))
        }
    }
}

fn week(screen: &mut Screen, overview: &Overview, weekday: usize) {
    let times = overview.week.map(|day| day.practice());
    let sum = duration(times.into_iter().sum());
    let goal = overview.plan.daily_goal;
    let met = |day: usize| overview.week_goals[day].is_some_and(|goal| times[day] >= goal);
    screen.gap();
    let days_a_week = overview.plan.days_a_week;
    let played = overview.week.iter().filter(|&&day| day != Totals::default()).count();
    let mut words = match goal {
        None => sum,
        Some(_) => {
            let days = phrases::days((0..7).filter(|&day| met(day)).count());
            let every_day: Micros = overview.week_goals.into_iter().flatten().sum();
            let wanted = Micros(every_day.0 * i64::from(days_a_week.unwrap_or(7)) / 7);
            format!("{sum} of {}, goal met on {days}", duration(wanted))
        }
    };
    words.extend(
        days_a_week
            .map(|wanted| format!("; played on {played} of {}", phrases::days(wanted.into()))),
    );
    screen.field("This week", &words);
    let scale = Scale { top: times.into_iter().chain(goal).max().unwrap_or_default().0 };
    let row = |day: usize| match overview.week[day] {
        totals if totals == Totals::default() => [
            styled(QUIET, WEEKDAYS[day]),
            styled(QUIET, if day <= weekday { "·" } else { "" }),
            Text::default(),
            Text::default(),
        ],
        totals => [
            WEEKDAYS[day].into(),
            bar(if met(day) { GOOD } else { BAR }, scale.share(times[day].0), BAR_WIDTH),
            styled(GOOD, if met(day) { "✓" } else { "" }),
            phrases::time(totals).into(),
        ],
    };
    screen.table([("", Left); 4], (0..7).map(row));
}
