//! Users' own SQL, which can read everything and change nothing.

use rusqlite::ErrorCode;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;

use super::Store;
use crate::error::{Error, Result};
use crate::model::SqlValue;

/// Pragmas that only read. Their argument names the table or index to describe.
const DESCRIBING_PRAGMAS: &str =
    "table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list";
/// Pragmas that are allowed without an argument, since an argument could change a setting.
const REPORTING_PRAGMAS: &str = "user_version application_id page_count page_size freelist_count \
    journal_mode foreign_keys encoding integrity_check quick_check foreign_key_check";

fn only_reading(context: AuthContext<'_>) -> Authorization {
    let is_one_of =
        |names: &str, name: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let allowed = match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => true,
        AuthAction::Pragma { pragma_name, pragma_value } => {
            is_one_of(DESCRIBING_PRAGMAS, pragma_name)
                || (pragma_value.is_none() && is_one_of(REPORTING_PRAGMAS, pragma_name))
        }
        _ => false,
    };
    if allowed { Authorization::Allow } else { Authorization::Deny }
}

const ONLY_READS: &str =
    "a query can only read the log: use SELECT, and pianolog's commands to change things";

fn query_error(error: rusqlite::Error) -> Error {
    match (&error, error.sqlite_error_code()) {
        (rusqlite::Error::MultipleStatement, _) => {
            Error::invalid("give one SQL statement at a time")
        }
        (_, Some(ErrorCode::AuthorizationForStatementDenied)) => Error::invalid(ONLY_READS),
        (
            _,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseCorrupt | ErrorCode::SystemIoFailure),
        ) => error.into(),
        _ => Error::invalid(format!("in the query: {error}")),
    }
}

impl Store {
    /// Calls `start` with the column names, and then `visit` with its result and each row.
    pub fn query<T>(
        &mut self,
        sql: &str,
        start: impl FnOnce(&[&str]) -> Result<T>,
        mut visit: impl FnMut(&mut T, &[SqlValue]) -> Result<()>,
    ) -> Result<T> {
        self.connection.authorizer(Some(only_reading))?;
        let attempt = || {
            let mut statement = self.connection.prepare(sql).map_err(query_error)?;
            // The authoriser does not see VACUUM INTO until it runs, so it is refused here.
            if !statement.readonly() {
                return Err(Error::invalid(ONLY_READS));
            }
            let columns = statement.column_count();
            if columns == 0 {
                return Err(Error::invalid("the query is empty; try SELECT * FROM wear"));
            }
            let names: Vec<String> = statement.column_names().map(String::from).collect();
            let mut rows = statement.query([]).map_err(query_error)?;
            // The first row is fetched before `start`, so that a failing query prints no header.
            let mut next = rows.next().map_err(query_error)?;
            let mut output = start(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
            while let Some(row) = next {
                let values = (0..columns).map(|column| {
                    Ok(match row.get_ref(column)? {
                        ValueRef::Null => SqlValue::Null,
                        ValueRef::Integer(value) => SqlValue::Integer(value),
                        ValueRef::Real(value) => SqlValue::Real(value),
                        ValueRef::Text(text) => SqlValue::Text(String::from_utf8_lossy(text)),
                        ValueRef::Blob(bytes) => SqlValue::Blob(bytes),
                    })
                });
                visit(&mut output, &values.collect::<Result<Vec<_>>>()?)?;
                next = rows.next().map_err(query_error)?;
            }
            Ok(output)
        };
        let result = attempt();
        self.connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        result
    }
}
