//! Fits the tables behind the hand and finger estimates, and measures them. See docs/methods/corpus.md.

mod corpus;
mod descent;
mod drills;
mod fingers;
mod hands;
mod measure;
#[cfg(test)]
mod tests;
mod work;

use std::error::Error;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use rayon::prelude::*;

use measure::{FingerFigures, HandFigures};
use work::Work;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Fit the hand or finger tables on a labelled corpus
#[derive(Parser)]
struct Arguments {
    tables: Tables,
    /// The folder that holds hands/, fingers/, editions/, scales/ and labels/
    corpus: PathBuf,
    /// Write nothing: deal the works into N groups, and measure each with tables fitted on the rest
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..))]
    folds: Option<u8>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tables {
    Hands,
    Fingers,
}

fn main() -> ExitCode {
    let Arguments { tables, corpus, folds } = Arguments::parse();
    let outcome = match tables {
        Tables::Hands => fit_hands(&corpus, folds),
        Tables::Fingers => fit_fingers(&corpus, folds),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn fit_hands(corpus: &Path, folds: Option<u8>) -> Result<()> {
    let (works, exercises) = (corpus::read(corpus, "hands")?, corpus::read(corpus, "scales")?);
    let fit = |round: Round| hands::fit(&round.fitted(&works), &round.fitted(&exercises));
    let mut figures = HandFigures::default();
    for (round, weights) in fit_each(folds, "hands", fit)? {
        figures.add(&weights, &round.measured(&works), &round.measured(&exercises));
    }
    print!("{figures}");
    Ok(())
}

fn fit_fingers(corpus: &Path, folds: Option<u8>) -> Result<()> {
    let read = |set| corpus::read(corpus, set);
    let sets = [read("editions")?, read("fingers")?, read("scales")?];
    let fit = |round: Round| {
        let [editions, pieces, exercises] = sets.each_ref().map(|set| round.fitted(set));
        fingers::fit(&[editions, pieces].concat(), &exercises)
    };
    let mut figures = FingerFigures::default();
    for (round, weights) in fit_each(folds, "digits", fit)? {
        figures.add(&weights, &sets.each_ref().map(|set| round.measured(set)));
    }
    print!("{figures}");
    Ok(())
}

/// Which works are fitted on, and which are measured.
#[derive(Clone, Copy)]
enum Round {
    All,
    HoldOut { fold: usize, of: usize },
}

impl Round {
    fn fitted(self, works: &[Work]) -> Vec<&Work> {
        self.select(works, false)
    }

    fn measured(self, works: &[Work]) -> Vec<&Work> {
        self.select(works, true)
    }

    fn select(self, works: &[Work], held_out: bool) -> Vec<&Work> {
        let is_chosen = |index: usize| match self {
            Self::All => true,
            Self::HoldOut { fold, of } => (index % of == fold) == held_out,
        };
        (0..works.len()).filter(|&index| is_chosen(index)).map(|index| &works[index]).collect()
    }
}

/// Fits once for each fold, or else once on everything, and then stores the result in `module`.
fn fit_each(
    folds: Option<u8>,
    module: &str,
    fit: impl Fn(Round) -> Vec<i16> + Sync,
) -> Result<Vec<(Round, Vec<i16>)>> {
    if let Some(of) = folds.map(usize::from) {
        let rounds = (0..of).into_par_iter().map(|fold| Round::HoldOut { fold, of });
        return Ok(rounds.map(|round| (round, fit(round))).collect());
    }
    let weights = fit(Round::All);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/analysis/fingering");
    let path = folder.join(module).join("weights.bin");
    let bytes: Vec<_> = weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
    fs::write(&path, bytes).map_err(in_file(&path))?;
    eprintln!("wrote {}; these figures are for the works it was fitted on", path.display());
    Ok(vec![(Round::All, weights)])
}

/// Puts a file's name before an error.
fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}
