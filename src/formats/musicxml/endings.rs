//! Numbered endings: how far each reaches, and which is played on each pass.

use super::printed::PrintedBar;

/// Further endings in a row start a new run.
const MOST_ENDINGS: usize = 32;

/// The run of endings that closes one passage.
#[derive(Clone)]
pub struct Endings {
    /// The first bar of the passage.
    passage: usize,
    /// Never empty.
    endings: Vec<Ending>,
    /// The bar after the last ending.
    pub end: usize,
    /// The ending that is played when repeats are passed over, after a D.C. or D.S.
    exit: Option<usize>,
    /// A repeat sign among them is taken after a jump too.
    repeats_after_jump: bool,
    /// The passes since the passage was last entered, and the passes in all.
    pass: u32,
    arrivals: u32,
}

#[derive(Clone)]
struct Ending {
    start: usize,
    last: usize,
    passes: Vec<u32>,
    has_repeat: bool,
}

/// The first and last bar of the ending to play, and the bar to which it then leads back.
pub struct Choice {
    pub start: usize,
    pub last: usize,
    pub back_to: Option<usize>,
    /// The pass through the passage that it closes.
    pub pass: u32,
}

impl Endings {
    /// `is_replayed` says that a later D.C. or D.S. leads through these endings again.
    pub fn starting_at(
        bars: &[PrintedBar],
        first: usize,
        passage: usize,
        is_replayed: bool,
    ) -> Self {
        let mut endings: Vec<Ending> = Vec::new();
        let (mut at, mut latest_pass, mut leads_back, mut repeats_after_jump) =
            (first, 0u32, true, false);
        while let Some(printed) = bars.get(at).and_then(|bar| bar.signs.ending.as_ref()) {
            let is_later = printed.iter().any(|&pass| pass > latest_pass);
            if !(leads_back || is_replayed && is_later) || endings.len() == MOST_ENDINGS {
                break;
            }
            // A bracket with no number, or with one that is taken, is for the next pass.
            let is_free = |pass| endings.iter().all(|ending| !ending.passes.contains(pass));
            let is_numbered = printed.len() > 1 || printed.iter().any(is_free);
            let passes =
                if is_numbered { printed.clone() } else { vec![latest_pass.saturating_add(1)] };
            latest_pass = passes.iter().copied().fold(latest_pass, u32::max);
            let last = last_bar_of_ending(bars, at, at == first);
            let repeat =
                bars[last].signs.repeat_end.filter(|_| at == first || !bars[at].signs.repeat_start);
            repeats_after_jump |= repeat.is_some_and(|sign| sign.after_jump);
            leads_back = repeat.is_some() || bars[last].signs.jump.is_some();
            endings.push(Ending { start: at, last, passes, has_repeat: repeat.is_some() });
            at = last + 1;
        }
        let leaves = |ending: &Ending| {
            bars[ending.start..=ending.last].iter().any(|bar| bar.signs.is_exit())
        };
        let last = Some(endings.len() - 1).filter(|&last| last > 0 && !endings[last].has_repeat);
        let exit = endings.iter().position(leaves).or(last);
        Self { passage, endings, end: at, exit, repeats_after_jump, pass: 0, arrivals: 0 }
    }

    /// False for a lone bracket with no way back, which is played like any other bars.
    pub fn are_reachable(&self, bars: &[PrintedBar]) -> bool {
        let first = &self.endings[0];
        self.endings.len() > 1 || first.has_repeat || bars[first.last].signs.jump.is_some()
    }

    /// The last bar of each ending, and whether the repeat sign there belongs to the ending.
    pub fn last_bars(&self) -> impl Iterator<Item = (usize, bool)> {
        self.endings.iter().map(|ending| (ending.last, ending.has_repeat))
    }

    /// Picks the ending for the pass that has just reached them, or none if all are passed over.
    pub fn choose(&mut self, is_after_jump: bool, takes_repeats: bool) -> Option<Choice> {
        (self.pass, self.arrivals) = (self.pass + 1, self.arrivals + 1);
        let numbered = |pass| self.endings.iter().find(|ending| ending.passes.contains(&pass));
        // The numbers may run on after a jump, as with a third ending for the D.S.
        let (ending, may_repeat) = match numbered(self.arrivals).filter(|_| is_after_jump) {
            Some(ending) => (Some(ending), true),
            None if takes_repeats || self.repeats_after_jump => (numbered(self.pass), true),
            None => (self.exit.map(|exit| &self.endings[exit]), false),
        };
        let back_to = ending.filter(|ending| ending.has_repeat && may_repeat).map(|_| self.passage);
        if back_to.is_none() {
            self.pass = 0;
        }
        ending.map(|&Ending { start, last, .. }| Choice {
            start,
            last,
            back_to,
            pass: self.arrivals,
        })
    }
}

/// Brackets are often drawn too short or never closed, so a repeat sign or a jump is preferred.
fn last_bar_of_ending(bars: &[PrintedBar], start: usize, is_first: bool) -> usize {
    let opens_ending = |at: usize| bars.get(at).is_some_and(|bar| bar.signs.ending.is_some());
    let mut reach = (start..bars.len())
        .take_while(|&at| at == start || !opens_ending(at) && !bars[at].signs.repeat_start);
    let stop = reach.clone().find(|&at| bars[at].signs.ending_stops);
    let turn =
        reach.find(|&at| bars[at].signs.repeat_end.is_some() || bars[at].signs.jump.is_some());
    turn.filter(|&at| is_first || opens_ending(at + 1)).or(stop).unwrap_or(start)
}
