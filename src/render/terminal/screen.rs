//! Lays out styled text in 80 columns: lines that wrap, aligned columns, bars and shades.

use anstyle::{Ansi256Color, AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const WIDTH: usize = 80;
const GUTTER: usize = 2;
/// Wide enough for every label of a `field`.
const LABEL_WIDTH: usize = 12;

pub const STRONG: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Cyan.on_default();
pub const ALERT: Style = AnsiColor::Yellow.on_default().bold();
pub const BAR: Style = Ansi256Color(68).on_default();

/// The shades from zero to the most. Their colours show on both light and dark backgrounds.
const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
pub const SHADE_STEPS: usize = SHADES.len() - 1;
pub const WARM: [u8; SHADE_STEPS] = [221, 214, 208, 196];
pub const COOL: [u8; SHADE_STEPS] = [74, 68, 32, 33];

/// Styled text that knows how many columns it takes.
#[derive(Clone, Default)]
pub struct Text(Vec<(Style, String)>);

impl<T: Into<String>> From<T> for Text {
    fn from(words: T) -> Self {
        styled(Style::new(), words)
    }
}

impl Text {
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, words)| words.width()).sum()
    }

    /// Filled with spaces up to this column.
    pub fn padded(self, width: usize) -> Self {
        let spaces = " ".repeat(width.saturating_sub(self.width()));
        self.and(spaces)
    }

    /// Shortened in the middle, since titles often differ only in a number at the end.
    fn clipped(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let whole: String = self.0.iter().map(|(_, words)| words.as_str()).collect();
        let tail = fitting(whole.chars().rev(), width / 3);
        let head = fitting(whole.chars(), width.saturating_sub(tail.width() + 1));
        styled(self.0[0].0, format!("{head}…{}", tail.chars().rev().collect::<String>()))
    }
}

fn fitting(letters: impl Iterator<Item = char>, width: usize) -> String {
    let mut used = 0;
    let fits = |letter: &char| {
        // A variation selector makes the emoji before it wide.
        used += if *letter == '\u{fe0f}' { 1 } else { letter.width().unwrap_or(0) };
        used <= width
    };
    letters.take_while(fits).collect()
}

pub fn styled(style: Style, words: impl Into<String>) -> Text {
    Text(vec![(style, words.into())])
}

/// The line under a list that says how many rows it leaves out, if any.
pub fn left_out(rows: usize) -> Option<Text> {
    (rows > 0).then(|| styled(QUIET, format!("{rows} more with --all")))
}

/// The shade of a `Scale::step`, repeated over `width` columns.
pub fn shade(step: usize, colours: [u8; SHADE_STEPS], width: usize) -> Text {
    let style = step.checked_sub(1).map_or(QUIET, |at| Ansi256Color(colours[at]).on_default());
    styled(style, SHADES[step].to_string().repeat(width))
}

/// A legend of the shades, from "none" to `most`.
pub fn shade_legend(colours: [u8; SHADE_STEPS], most: &str) -> Text {
    let lead = shade(0, colours, 1).and(styled(QUIET, " none  "));
    let shades = (1..=SHADE_STEPS).fold(lead, |text, step| text.and(shade(step, colours, 2)));
    shades.and(styled(QUIET, format!(" {most}")))
}

/// A bar over a share of `width` columns. Any share above zero gets at least one column.
pub fn bar(style: Style, share: f64, width: usize) -> Text {
    let columns = ((share * width as f64).round() as usize).max(usize::from(share > 0.0));
    styled(style, "▆".repeat(columns)).padded(width)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
    /// To the left, and shortened where the table would be too wide. A table has at most one.
    Fit,
}

#[derive(Default)]
pub struct Screen(String);

impl Screen {
    pub fn finish(self) -> String {
        self.0
    }

    pub fn line(&mut self, text: impl Into<Text>) {
        for (style, words) in text.into().clipped(WIDTH).0 {
            self.0 += &format!("{style}{words}{style:#}");
        }
        self.0.truncate(self.0.trim_end_matches(' ').len());
        self.0.push('\n');
    }

    /// An empty line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn heading(&mut self, words: &str) {
        self.gap();
        self.paragraph(STRONG, words);
    }

    /// A report's title, over the playing that it is about.
    pub fn titled(title: &str, filter: &str) -> Self {
        let mut screen = Self::default();
        screen.heading(title);
        screen.paragraph(QUIET, filter);
        screen.gap();
        screen
    }

    pub fn paragraph(&mut self, style: Style, words: &str) {
        self.indented("", style, words);
    }

    /// A paragraph after a lead, such as its number in a list, and wrapped under itself.
    pub fn indented(&mut self, lead: &str, style: Style, words: &str) {
        for (at, line) in wrapped(words, WIDTH - lead.width()).into_iter().enumerate() {
            let lead = Text::from(if at == 0 { lead } else { "" }).padded(lead.width());
            self.line(lead.and(styled(style, line)));
        }
    }

    /// Words beside a label, wrapped under themselves.
    pub fn field(&mut self, label: &str, words: &str) {
        for (at, line) in wrapped(words, WIDTH - LABEL_WIDTH).into_iter().enumerate() {
            self.line(
                styled(STRONG, if at == 0 { label } else { "" }).padded(LABEL_WIDTH).and(line),
            );
        }
    }

    /// Rows under the columns' names, if they have any.
    pub fn table<const N: usize>(
        &mut self,
        columns: [(&str, Align); N],
        rows: impl IntoIterator<Item = [Text; N]>,
    ) {
        self.lay_out(&columns, &mut rows.into_iter().map(Vec::from));
    }

    /// This is not compiled again for each table, which shortens the build.
    fn lay_out(&mut self, columns: &[(&str, Align)], rows: &mut dyn Iterator<Item = Vec<Text>>) {
        let named = columns.iter().any(|(name, _)| !name.is_empty());
        let names = named.then(|| columns.iter().map(|&(name, _)| styled(QUIET, name)).collect());
        let rows: Vec<Vec<Text>> = names.into_iter().chain(rows).collect();
        let widest = |at: usize| rows.iter().map(|row| row[at].width()).max().unwrap_or(0);
        let mut widths: Vec<usize> = (0..columns.len()).map(widest).collect();
        let needed: usize =
            widths.iter().filter(|&&width| width > 0).map(|width| GUTTER + width).sum();
        if let Some(at) = columns.iter().position(|&(_, align)| align == Align::Fit) {
            widths[at] = widths[at].saturating_sub(needed.saturating_sub(WIDTH)).max(1);
        }
        for row in rows {
            let (mut line, mut end) = (Text::default(), 0);
            for ((cell, &width), &(_, align)) in row.into_iter().zip(&widths).zip(columns) {
                let cell = cell.clipped(width);
                let slack =
                    if align == Align::Right { width.saturating_sub(cell.width()) } else { 0 };
                if cell.width() > 0 {
                    line = line.padded(end + GUTTER + slack).and(cell);
                }
                end += if width > 0 { GUTTER + width } else { 0 };
            }
            self.line(line);
        }
    }
}

/// Breaks text into lines at spaces, and within a word that is longer than a line.
fn wrapped(words: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = words.trim();
    while !rest.is_empty() {
        let most = fitting(rest.chars(), width).len();
        let at_a_break = rest[most..].chars().next().is_none_or(|next| next == ' ');
        let end = if at_a_break { most } else { rest[..most].rfind(' ').unwrap_or(most) };
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unstyled(screen: Screen) -> String {
        anstream::adapter::strip_str(&screen.finish()).to_string()
    }

    #[test]
    fn long_and_wide_titles_keep_their_ends_and_the_columns_stay_in_line() {
        let titles =
            ["Air".to_owned(), "月の光".repeat(30) + " 3", "Sonata ".repeat(30) + "No. 14"];
        let mut screen = Screen::default();
        let rows = titles.map(|title| [title.into(), "12 min".into()]);
        screen.table([("", Align::Fit), ("", Align::Right)], rows);
        let text = unstyled(screen);
        assert_eq!(text.lines().map(str::width).collect::<Vec<_>>(), [WIDTH; 3]);
        assert!(text.contains("の光 3") && text.contains("No. 14"), "{text}");
    }

    #[test]
    fn text_wraps_at_spaces_or_where_it_must() {
        assert_eq!(wrapped("one two three", 7), ["one two", "three"]);
        assert_eq!(wrapped("月の光月の光", 7), ["月の光", "月の光"]);
        assert!(wrapped("", 7).is_empty());
    }

    #[test]
    fn a_bar_shows_the_least_and_fills_its_width_at_most() {
        let mut screen = Screen::default();
        for share in [0.0, 0.001, 0.7, 1.0] {
            screen.line(bar(BAR, share, 4).and("|"));
        }
        assert_eq!(unstyled(screen), "    |\n▆   |\n▆▆▆ |\n▆▆▆▆|\n");
    }
}
