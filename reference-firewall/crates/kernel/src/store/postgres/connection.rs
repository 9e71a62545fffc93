//! A blocking connection to PostgreSQL. Writes are queued and sent with the next read or the commit,
//! since every round trip is time for which other kernels wait.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use bytes::BytesMut;
use firewall_base::error::{Context, Error, Result};
use futures_util::future::try_join_all;
use rusqlite::types::{ToSqlOutput, Value, ValueRef};
use tokio::runtime::Runtime;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Row, Statement};

use super::Location;
use crate::store::FAILED;
use crate::store::database::Values;

/// For connecting, and for each round trip.
const DEADLINE: Duration = Duration::from_secs(5);
const UNHURRIED_DEADLINE: Duration = Duration::from_secs(3600);
const MAX_QUEUED: usize = 256;
const OUTAGE: &str = "cannot use the store in PostgreSQL";

/// A kernel that falls silent loses the lock within a second. No commit is answered before it is on
/// the server's disk. And a plan that was made while the tables were small must stay quick.
const SETTINGS: &str = "
    SET search_path = mcpeval_firewall;
    SET idle_in_transaction_session_timeout = '1s';
    SET lock_timeout = '5s';
    SET enable_seqscan = off;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

pub struct Connection {
    client: Client,
    runtime: BackgroundRuntime,
    deadline: Duration,
    statements: RefCell<HashMap<String, Statement>>,
    queued: RefCell<Vec<(Statement, Vec<Parameter>)>>,
    is_in_transaction: Cell<bool>,
    /// After a failure nobody knows what the server has done, so the connection is not used again.
    has_failed: Cell<bool>,
}

/// Unlike a plain one, it may be dropped by an async task.
struct BackgroundRuntime(Option<Runtime>);

#[derive(Debug)]
struct Parameter(Value);

impl Connection {
    pub fn open(location: &Location) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = BackgroundRuntime(Some(runtime.context(OUTAGE)?));
        let tls = location.tls()?;
        let client = runtime.within(DEADLINE, async {
            let (client, connection) = location.config().connect(tls).await?;
            tokio::spawn(connection);
            client.batch_execute(SETTINGS).await.map(|()| client)
        })?;
        let (statements, queued, is_in_transaction, has_failed) = Default::default();
        let deadline = DEADLINE;
        Ok(Self { client, runtime, deadline, statements, queued, is_in_transaction, has_failed })
    }

    pub fn unhurried(self) -> Result<Self> {
        self.batch("SET idle_in_transaction_session_timeout = 0; SET statement_timeout = 0")?;
        Ok(Self { deadline: UNHURRIED_DEADLINE, ..self })
    }

    pub fn begin(&self) -> Result<()> {
        self.is_in_transaction.set(true);
        self.queue("BEGIN ISOLATION LEVEL READ COMMITTED", &[])?;
        self.queue("LOCK TABLE store IN EXCLUSIVE MODE", &[])
    }

    /// If a queued statement fails, its error is returned and the server rolls back.
    pub fn commit(&self) -> Result<()> {
        self.query("COMMIT", &[])?;
        self.is_in_transaction.set(false);
        Ok(())
    }

    pub fn roll_back(&self) {
        if self.is_in_transaction.take() {
            self.queued.take();
            let _ = self.batch("ROLLBACK");
        }
    }

    pub fn queue(&self, sql: &str, values: Values) -> Result<()> {
        if self.queued.borrow().len() >= MAX_QUEUED {
            self.flush()?;
        }
        let parameters = values.iter().map(|value| match value.to_sql().context(FAILED)? {
            ToSqlOutput::Owned(value) => Ok(Parameter(value)),
            ToSqlOutput::Borrowed(value) => value.try_into().map(Parameter).context(FAILED),
            _ => Err(Error::new(FAILED)),
        });
        let next = (self.prepare(sql)?, parameters.collect::<Result<_>>()?);
        self.queued.borrow_mut().push(next);
        Ok(())
    }

    pub fn query(&self, sql: &str, values: Values) -> Result<Vec<Row>> {
        self.queue(sql, values)?;
        self.flush()
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.flush()?;
        self.wait_for(self.client.batch_execute(sql))
    }

    /// Sends all that is queued at once, and returns the rows of the last statement.
    fn flush(&self) -> Result<Vec<Row>> {
        let queued = self.queued.take();
        let answers = queued.iter().map(|(statement, parameters)| async move {
            let parameters = Vec::from_iter(parameters.iter().map(|it| it as &(dyn ToSql + Sync)));
            self.client.query(statement, &parameters).await
        });
        Ok(self.wait_for(try_join_all(answers))?.pop().unwrap_or_default())
    }

    fn prepare(&self, sql: &str) -> Result<Statement> {
        if let Some(known) = self.statements.borrow().get(sql) {
            return Ok(known.clone());
        }
        let statement = self.wait_for(self.client.prepare(&sql.replace('?', "$")))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }

    fn wait_for<T>(&self, work: impl Future<Output = Answer<T>>) -> Result<T> {
        if self.has_failed.get() {
            return Err(Error::new(format!("{OUTAGE}: the connection has failed")));
        }
        self.runtime.within(self.deadline, work).inspect_err(|_| self.has_failed.set(true))
    }
}

type Answer<T> = std::result::Result<T, tokio_postgres::Error>;

impl BackgroundRuntime {
    fn within<T>(&self, deadline: Duration, work: impl Future<Output = Answer<T>>) -> Result<T> {
        let timed = async { tokio::time::timeout(deadline, work).await.ok() };
        let answer = self.0.as_ref().and_then(|runtime| runtime.block_on(timed));
        let late = || Error::new(format!("{OUTAGE}: it did not answer within {deadline:?}"));
        answer.ok_or_else(late)?.context(OUTAGE)
    }
}

impl Drop for BackgroundRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl ToSql for Parameter {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match &self.0 {
            Value::Null => Ok(IsNull::Yes),
            Value::Integer(number) => number.to_sql_checked(kind, out),
            Value::Real(number) => number.to_sql_checked(kind, out),
            Value::Text(text) => text.to_sql_checked(kind, out),
            Value::Blob(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

pub fn value(row: &Row, column: usize) -> Answer<ValueRef<'_>> {
    let integer = |number: Option<i64>| number.map(ValueRef::Integer);
    let found = match row.columns().get(column).map(|it| it.type_()) {
        Some(&Type::BOOL) => integer(row.try_get::<_, Option<bool>>(column)?.map(i64::from)),
        Some(&Type::INT8) => integer(row.try_get(column)?),
        Some(&Type::BYTEA) => row.try_get::<_, Option<_>>(column)?.map(ValueRef::Blob),
        _ => row.try_get::<_, Option<&str>>(column)?.map(ValueRef::from),
    };
    Ok(found.unwrap_or(ValueRef::Null))
}
