//! Reads the checkpoint's tensors, and makes the simplest layers of them.

use std::io::{self, Cursor, Read, Seek};

use rayon::prelude::*;
use zip::ZipArchive;

use super::kernels::{self, Panels, Rows, padded};

/// The tensors of a PyTorch checkpoint, in the order in which they were saved.
///
/// A checkpoint is a zip file with a numbered entry for each tensor. Their names and shapes are in
/// a pickle, which is a program and so is never read. The checkpoint's hash is pinned, so the
/// caller knows what comes next.
pub struct Tensors {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    next: usize,
}

impl Tensors {
    pub fn in_wheel(wheel: impl Read + Seek) -> io::Result<Self> {
        let checkpoint = entry(&mut ZipArchive::new(wheel)?, "transkun/pretrained/2.0.pt")?;
        Ok(Self { archive: ZipArchive::new(Cursor::new(checkpoint))?, next: 0 })
    }

    pub fn next(&mut self, len: usize) -> io::Result<Vec<f32>> {
        let bytes = entry(&mut self.archive, &format!("2.0/data/{}", self.next))?;
        if bytes.len() != len * size_of::<f32>() {
            return Err(io::Error::other(format!("tensor {} has the wrong size", self.next)));
        }
        self.next += 1;
        Ok(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
    }
}

fn entry(archive: &mut ZipArchive<impl Read + Seek>, name: &str) -> io::Result<Vec<u8>> {
    let mut file = archive.by_name(name)?;
    let mut bytes = Vec::with_capacity(file.size() as usize);
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// A fully connected layer. Its output has zeros added, to a width that [`padded`] gives.
pub struct Linear {
    weights: Panels,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    /// `weight` is given an input and an output.
    pub fn new(inputs: usize, mut bias: Vec<f32>, weight: impl Fn(usize, usize) -> f32) -> Self {
        let weights = Panels::new(inputs, bias.len(), weight);
        bias.resize(padded(bias.len()), 0.0);
        Self { weights, bias, inputs }
    }

    pub fn read(tensors: &mut Tensors, inputs: usize, outputs: usize) -> io::Result<Self> {
        Self::read_scaled(tensors, inputs, &vec![1.0; outputs])
    }

    /// Each output is multiplied by its `scale`.
    pub fn read_scaled(tensors: &mut Tensors, inputs: usize, scale: &[f32]) -> io::Result<Self> {
        let (weights, bias) = (tensors.next(scale.len() * inputs)?, tensors.next(scale.len())?);
        let bias = bias.iter().zip(scale).map(|(bias, scale)| bias * scale).collect();
        Ok(Self::new(inputs, bias, |from, to| weights[to * inputs + from] * scale[to]))
    }

    pub fn width(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, values: &[f32]) -> Vec<f32> {
        let mut output = self.bias.repeat(values.len() / self.inputs);
        self.add_product(values, &mut output);
        output
    }

    pub fn add_to(&self, values: &[f32], sum: &mut [f32]) {
        sum.chunks_mut(self.width()).for_each(|row| add(&self.bias, row));
        self.add_product(values, sum);
    }

    fn add_product(&self, values: &[f32], sum: &mut [f32]) {
        let rows = Rows { values, stride: self.inputs };
        kernels::add_product(rows, &self.weights, sum, self.width());
    }
}

/// Two fully connected layers with a GELU between them.
pub struct Perceptron(pub Linear, pub Linear);

impl Perceptron {
    pub fn read(tensors: &mut Tensors, [inputs, hidden, outputs]: [usize; 3]) -> io::Result<Self> {
        Ok(Self(Linear::read(tensors, inputs, hidden)?, Linear::read(tensors, hidden, outputs)?))
    }

    pub fn apply(&self, values: &[f32]) -> Vec<f32> {
        self.1.apply(&self.hidden(values))
    }

    pub fn hidden(&self, values: &[f32]) -> Vec<f32> {
        let mut hidden = self.0.apply(values);
        kernels::gelu(&mut hidden);
        hidden
    }
}

/// Reads a learnt position embedding, and gives its vectors for these places, one after another.
/// A place's random Fourier features go through a perceptron.
pub fn embed<const AXES: usize>(
    tensors: &mut Tensors,
    width: usize,
    places: impl Iterator<Item = [f32; AXES]>,
) -> io::Result<Vec<f32>> {
    let phases = Linear::read(tensors, AXES, width)?;
    let perceptron = Perceptron::read(tensors, [width, 4 * width, width])?;
    let scale = (2.0 / width as f32).sqrt();
    let vectors = |places: &[f32]| {
        let features: Vec<_> = phases.apply(places).iter().map(|at| at.cos() * scale).collect();
        perceptron.apply(&features)
    };
    let places: Vec<_> = places.flatten().collect();
    Ok(places.par_chunks(120 * AXES).map(vectors).collect::<Vec<_>>().concat())
}

pub fn add(values: &[f32], sum: &mut [f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
