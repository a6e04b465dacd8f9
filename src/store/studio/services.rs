//! A piano's service log, and the wear that each key has had since.
//!
//! Each service stores a snapshot of the piano's presses per key on the days before it. Wear since
//! the service is the lifetime total less that snapshot, which takes no longer as the log grows.

use chrono::NaiveDate;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{
    Cost, Counts, Key, KeySet, Keyboard, Micros, PianoId, Scope, Service, ServiceId,
};
use crate::store::values::{Json, moment};
use crate::store::{Detail, Reader, Writer};

const SELECT: &str = "SELECT at_us, offset_s, has_time, id, piano_id, work, low_key, high_key,
                             key_list, kind, cost_cents FROM services";

fn service_of(row: &Row) -> Result<Service> {
    let ends = row.get::<_, Option<Key>>(6)?.zip(row.get(7)?);
    let range = ends.map(|(low, high)| KeySet::from(Keyboard::between(low, high)));
    let list: Option<Json<Vec<u8>>> = row.get(8)?;

    Ok(Service {
        at: moment(row, 0)?,
        id: row.get(3)?,
        piano: row.get(4)?,
        work: row.get(5)?,
        keys: list.map(|Json(list)| list.into_iter().filter_map(Key::new).collect()).or(range),
        kind: row.get(9)?,
        cost: row.get::<_, Option<i64>>(10)?.map(Cost),
    })
}

impl Reader<'_> {
    /// The piano's services, oldest first.
    pub fn services(&self, piano: PianoId) -> Result<Vec<Service>> {
        self.all(&format!("{SELECT} WHERE piano_id = ? ORDER BY at_us, id"), [piano], service_of)
    }

    pub fn service(&self, id: ServiceId) -> Result<Service> {
        let found = self.first(&format!("{SELECT} WHERE id = ?"), [id], service_of)?;
        found.ok_or_else(|| no_service(id))
    }

    /// Per key, the presses of the performances that began at or after the last service to reset it.
    pub fn since_service(&self, piano: PianoId) -> Result<Counts> {
        let lifetime = self.total(&Scope::of_piano(piano), Detail::Presses)?.key_presses;
        let mut since: Vec<i64> = (0..Key::COUNT).map(|at| lifetime.get(at)).collect();
        let mut never_reset: Vec<Key> = (0..=u8::MAX).filter_map(Key::new).collect();
        for service in self.services(piano)?.iter().rev() {
            let reset: Vec<Key> = never_reset.extract_if(.., |key| service.resets(*key)).collect();
            if !reset.is_empty() {
                let before = self.presses_before(service)?;
                reset.iter().for_each(|key| since[key.index()] -= before.get(key.index()));
            }
        }
        Ok(Counts::new(since))
    }

    /// The piano's time in use in the performances that began at or after the service.
    pub fn use_since(&self, service: &Service) -> Result<Micros> {
        let day = self.value("SELECT day FROM services WHERE id = ?", [service.id])?;
        let time = |scope| Ok::<_, Error>(self.total(&scope, Detail::Sums)?.totals.practice());
        let from_that_day = time(Scope { first_day: Some(day), ..Scope::of_piano(service.piano) })?;
        Ok(from_that_day - earlier_that_day(service, day).map_or(Ok(Micros::ZERO), time)?)
    }

    fn presses_before(&self, service: &Service) -> Result<Counts> {
        let (day, mut before) = self.service_snapshot(service.id)?;
        if let Some(earlier) = earlier_that_day(service, day) {
            before.add_times(&self.total(&earlier, Detail::Presses)?.key_presses, 1);
        }
        Ok(before)
    }

    pub(in crate::store) fn service_snapshot(&self, id: ServiceId) -> Result<(NaiveDate, Counts)> {
        self.row("SELECT day, presses_before FROM services WHERE id = ?", [id])?
            .ok_or_else(|| no_service(id))
    }

    pub(in crate::store) fn presses_on_days_before(
        &self,
        piano: PianoId,
        day: NaiveDate,
    ) -> Result<Counts> {
        let scope = Scope { last_day: day.pred_opt(), ..Scope::of_piano(piano) };
        Ok(self.total(&scope, Detail::Presses)?.key_presses)
    }

    /// The piano's services whose snapshot is unreadable or differs from its day totals. Each day
    /// is read once, however many services there are.
    pub(in crate::store) fn wrong_service_snapshots(
        &self,
        piano: PianoId,
    ) -> Result<Vec<ServiceId>> {
        let (mut wrong, mut right, mut first_day) = (Vec::new(), Counts::default(), None);
        let sql =
            "SELECT id, day, presses_before FROM services WHERE piano_id = ? ORDER BY day, id";
        self.each(sql, [piano], |row| {
            let day: NaiveDate = row.get(1)?;
            let between = Scope { first_day, last_day: day.pred_opt(), ..Scope::of_piano(piano) };
            right.add_times(&self.total(&between, Detail::Presses)?.key_presses, 1);
            first_day = Some(day);
            if !matches!(row.get::<_, Counts>(2), Ok(stored) if stored == right) {
                wrong.push(row.get(0)?);
            }
            Ok(())
        })?;
        Ok(wrong)
    }
}

/// The playing of the service's own day that began before it. A service with no time has none.
fn earlier_that_day(service: &Service, day: NaiveDate) -> Option<Scope> {
    service.at.has_time().then(|| Scope {
        last_start: Some(service.at.utc() - Micros(1)),
        ..Scope::of_piano(service.piano).on_days(day, day)
    })
}

impl Writer<'_> {
    pub fn put_service(&mut self, service: &Service) -> Result<i64> {
        self.settle()?;
        let Service { id, piano, at, keys, kind, cost, .. } = *service;
        let (day, span) = (self.day_of(at)?, keys.and_then(KeySet::span));
        let with_gaps = keys.filter(|_| keys != span.map(KeySet::from));
        let values = params![
            id,
            piano,
            at.utc(),
            at.offset_s(),
            at.has_time(),
            day,
            service.work,
            span.map(Keyboard::low),
            span.map(Keyboard::high),
            with_gaps.map(|keys| Json(keys.keys().map(Key::number).collect::<Vec<_>>())),
            kind,
            cost.map(|cost| cost.0),
            self.presses_on_days_before(piano, day)?,
        ];
        self.put(
            "services (id, piano_id, at_us, offset_s, has_time, day, work, low_key, high_key, key_list,
                       kind, cost_cents, presses_before)",
            values,
        )
    }

    /// Adds a change in one day's presses to the snapshots of the services after that day.
    pub(in crate::store) fn shift_later_services(
        &self,
        piano: PianoId,
        day: NaiveDate,
        change: &Counts,
    ) -> Result<()> {
        let later: Vec<(ServiceId, Counts)> = self.rows(
            "SELECT id, presses_before FROM services WHERE piano_id = ? AND day > ?",
            params![piano, day],
        )?;
        for (id, mut before) in later {
            before.add_times(change, 1);
            self.run("UPDATE services SET presses_before = ? WHERE id = ?", params![before, id])?;
        }
        Ok(())
    }
}

fn no_service(id: ServiceId) -> Error {
    Error::not_found(format!("there is no service {id}"))
        .with_hint("`pianolog piano show` lists them")
}
