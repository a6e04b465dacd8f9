//! A piano's service log, and the wear that each key has had since.
//!
//! Each service stores a snapshot of the piano's presses per key on the days before it. Wear since
//! the service is the lifetime total less that snapshot, which takes no longer as the log grows.

use rusqlite::params;

use super::values::{Day, moment};
use super::{Detail, Reader, Writer};
use crate::error::{Error, Result};
use crate::model::{Counts, Key, Keyboard, Micros, Moment, PianoId, Scope, Service, ServiceId};

impl Reader<'_> {
    /// The piano's services, oldest first.
    pub fn services(&self, piano: PianoId) -> Result<Vec<Service>> {
        self.all(
            "SELECT at_us, offset_s, has_time, id, work, low_key, high_key FROM services
             WHERE piano_id = ? ORDER BY at_us, id",
            [piano],
            |row| {
                let ends = row.get::<_, Option<Key>>(5)?.zip(row.get(6)?);
                let keys = ends.map(|(low, high)| Keyboard::between(low, high));
                Ok(Service { at: moment(row, 0)?, id: row.get(3)?, piano, work: row.get(4)?, keys })
            },
        )
    }

    /// Per key, the presses of the performances that began at or after its latest service.
    pub fn since_service(&self, piano: PianoId) -> Result<Counts> {
        let lifetime = self.total(&Scope::of_piano(piano), Detail::Presses)?.key_presses;
        let mut since: Vec<Option<i64>> = vec![None; Key::COUNT];
        for service in self.services(piano)?.iter().rev() {
            let covered = (0..=u8::MAX).filter_map(Key::new).filter(|&key| service.covers(key));
            let keys: Vec<_> = covered.map(Key::index).filter(|&at| since[at].is_none()).collect();
            if !keys.is_empty() {
                let before = self.presses_before(service)?;
                for key in keys {
                    since[key] = Some(lifetime.get(key) - before.get(key));
                }
            }
        }
        Ok(Counts::new(
            (0..Key::COUNT).map(|key| since[key].unwrap_or(lifetime.get(key))).collect(),
        ))
    }

    fn presses_before(&self, service: &Service) -> Result<Counts> {
        let (Day(day), mut before) = self.service_snapshot(service.id)?;
        if service.at.has_time() {
            let earlier_that_day = Scope {
                last_start: Some(service.at.utc() - Micros(1)),
                ..Scope::of_piano(service.piano).on_days(day, day)
            };
            before.add_times(&self.total(&earlier_that_day, Detail::Presses)?.key_presses, 1);
        }
        Ok(before)
    }

    pub(super) fn service_snapshot(&self, id: ServiceId) -> Result<(Day, Counts)> {
        self.first("SELECT day, presses_before FROM services WHERE id = ?", [id], |row| {
            Ok(row.try_into()?)
        })?
        .ok_or_else(|| no_service(id))
    }

    pub(super) fn presses_on_days_before(&self, piano: PianoId, Day(day): Day) -> Result<Counts> {
        let scope = Scope { last_day: day.pred_opt(), ..Scope::of_piano(piano) };
        Ok(self.total(&scope, Detail::Presses)?.key_presses)
    }
}

impl Writer<'_> {
    pub fn add_service(
        &mut self,
        piano: PianoId,
        at: Moment,
        work: &str,
        keys: Option<Keyboard>,
    ) -> Result<ServiceId> {
        self.settle()?;
        let day = self.day_of(at)?;
        self.insert(
            "INSERT INTO services (piano_id, at_us, offset_s, has_time, day, work, low_key, high_key,
                                   presses_before) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                piano,
                at.utc(),
                at.offset_s(),
                at.has_time(),
                day,
                work,
                keys.map(Keyboard::low),
                keys.map(Keyboard::high),
                self.presses_on_days_before(piano, day)?,
            ],
        )
        .map(ServiceId)
    }

    pub fn remove_service(&self, id: ServiceId) -> Result<()> {
        match self.run("DELETE FROM services WHERE id = ?", [id])? {
            0 => Err(no_service(id)),
            _ => Ok(()),
        }
    }

    /// Adds a change in one day's presses to the snapshots of the services after that day.
    pub(super) fn shift_later_services(
        &self,
        piano: PianoId,
        day: Day,
        change: &Counts,
    ) -> Result<()> {
        let later: Vec<(ServiceId, Counts)> = self.all(
            "SELECT id, presses_before FROM services WHERE piano_id = ? AND day > ?",
            params![piano, day],
            |row| Ok(row.try_into()?),
        )?;
        for (id, mut before) in later {
            before.add_times(change, 1);
            self.run("UPDATE services SET presses_before = ? WHERE id = ?", params![before, id])?;
        }
        Ok(())
    }
}

fn no_service(id: ServiceId) -> Error {
    Error::not_found(format!("there is no service {id}; `pianolog piano show` lists them"))
}
