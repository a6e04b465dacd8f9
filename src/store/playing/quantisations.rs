//! The latest quantisation of each performance.

use rusqlite::params;

use crate::error::Result;
use crate::model::{Beat, PerformanceId, Quantisation, QuantiseOptions};
use crate::store::{Reader, Writer};

impl Reader<'_> {
    /// Empty if it has not been quantised.
    pub fn beats(&self, id: PerformanceId) -> Result<Vec<Beat>> {
        self.all(
            "SELECT time_us, position, bar, beat FROM beats WHERE performance_id = ? ORDER BY seq",
            [id],
            |row| {
                let (time, position, bar, beat) = row.try_into()?;
                Ok(Beat { time, position, bar, beat })
            },
        )
    }
}

impl Writer<'_> {
    /// `first` is the index, among the performance's notes, of the first note of what was quantised.
    pub fn set_quantisation(
        &mut self,
        id: PerformanceId,
        first: usize,
        quantisation: &Quantisation,
        options: &QuantiseOptions,
        analysis: i64,
    ) -> Result<()> {
        self.remove_quantisation(id)?;
        let grid = options.grid.map(|grid| grid.to_string());
        self.run(
            "INSERT INTO quantisations
                     (performance_id, beats, grid, bpm_hint, metre_hint, analysis_version)
                 VALUES (?, ?, ?, ?, ?, ?)",
            params![id, quantisation.source.name(), grid, options.bpm, options.metre, analysis],
        )?;
        for note in &quantisation.notes {
            self.run(
                "INSERT INTO quantised_notes (performance_id, seq, start, length)
                     VALUES (?, ?, ?, ?)",
                params![id, first + note.note, note.start, note.length],
            )?;
        }
        for (seq, beat) in quantisation.beats.iter().enumerate() {
            let bars_begun = quantisation.bars.partition_point(|bar| bar.start <= beat.position);
            let metre = quantisation.bars.get(bars_begun.saturating_sub(1)).map(|bar| bar.metre);
            self.run(
                "INSERT INTO beats (performance_id, seq, time_us, position, bar, beat, metre)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![id, seq, beat.time, beat.position, beat.bar, beat.beat, metre],
            )?;
        }
        Ok(())
    }

    pub fn remove_quantisation(&mut self, id: PerformanceId) -> Result<()> {
        if self.exists("SELECT 1 FROM quantisations WHERE performance_id = ?", [id])? {
            self.save_rows("quantised_notes", id)?;
            self.save_rows("beats", id)?;
        }
        self.run("DELETE FROM quantisations WHERE performance_id = ?", [id])
    }
}
