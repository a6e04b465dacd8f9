//! Fits the model behind beat detection. See docs/methods/corpus.md.
//!
//! The `corpus` and the `composer` give written `Piece`s. `examples` arranges them and has a simulated `Player` perform
//! them, which yields endless takes whose true rhythm is known. `fit` learns from those.

mod composer;
mod corpus;
#[allow(dead_code)]
#[path = "../descent.rs"]
mod descent;
mod examples;
mod fit;
#[allow(dead_code)]
#[path = "../../../src/analysis/quantise/tests/learner.rs"]
mod learner;
mod piece;
mod player;
mod random;

use std::path::PathBuf;

use clap::Parser;
use pianolog::internals::analysis::quantise::detect;
use pianolog::internals::model;

use detect::network::Model;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Fit the network and the table of rhythms that detect beats
#[derive(Parser)]
struct Arguments {
    /// The folder that holds written/, pop/ and labels/pop/
    corpus: PathBuf,
    /// The steps of gradient descent
    #[arg(long, default_value_t = 12_000)]
    steps: usize,
    /// Leave out the pop songs at even (0) or at odd (1) indices, to measure on them
    #[arg(long, value_name = "0|1", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..2))]
    hold_out: u8,
    /// Where to write the weights
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/src/analysis/quantise/detect/weights.bin"))]
    output: PathBuf,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let sources = corpus::Sources::read(&arguments.corpus, arguments.hold_out.into())?;
    let model = fit::fit(&sources, arguments.steps);
    let stored = |weight: &f32| ((weight * Model::SCALE).round() as i16).to_le_bytes();
    Ok(std::fs::write(arguments.output, model.0.iter().flat_map(stored).collect::<Vec<_>>())?)
}
