//! The user's verifier, started and bound to its ops.

use std::sync::Mutex;

use fairvec_harness::{Limits, Remarks, Reply, StartError};

use super::{Binding, Check, Connection, shown};
use crate::implementation::{Implementation, OnResponse, Question, Subject};
use crate::observation::Hashed;
use crate::sync::lock;
use crate::vector::Vector;

/// The bindings of some checks that one process serves.
pub type Group<'a> = [(&'a Check, Binding)];

pub struct Running<'a> {
    group: &'a Group<'a>,
    limits: Limits,
    /// `None` once it is closed.
    connection: Mutex<Option<Connection>>,
    why_unforgeable: Option<&'static str>,
    is_slow: bool,
}

impl<'a> Running<'a> {
    /// Starts the process of a group, and checks that it has the group's functions.
    pub fn connect(group: &Group<'_>, limits: Limits) -> Result<Connection, StartError> {
        let names: Vec<String> =
            group.iter().filter_map(|(check, _)| Some(check.function()?.name.clone())).collect();
        let connection = Connection::open(group[0].0, &names, limits)?;
        match connection
            .greeting()
            .and_then(|greeting| names.iter().find(|name| !greeting.ops.contains(name)))
        {
            Some(missing) => Err(connection.lacks(missing)),
            None => Ok(connection),
        }
    }

    pub fn new(group: &'a Group<'a>, connection: Connection, limits: Limits) -> Self {
        let (why_unforgeable, is_slow) = (connection.why_unforgeable(), connection.is_slow());
        Self { group, limits, connection: Mutex::new(Some(connection)), why_unforgeable, is_slow }
    }

    /// Starts a verifier, ready for the first op of its group.
    pub fn start(group: &'a Group<'a>, limits: Limits) -> Result<Self, StartError> {
        let mut connection = Self::connect(group, limits)?;
        connection.warm_up(&group[0].1)?;
        Ok(Self::new(group, connection, limits))
    }

    /// The same verifier in a new process, of which only one runs at a time.
    pub fn alone(&self) -> Result<Self, StartError> {
        let limits = Limits { jobs: 1, ..self.limits };
        Ok(Self::new(self.group, Self::connect(self.group, limits)?, limits))
    }

    /// Ends its processes, and says whether several of them may have run at once.
    pub fn close(&self) -> (bool, Remarks) {
        lock(&self.connection).take().map(|open| (open.has_overlapped(), open.close())).unwrap_or_default()
    }
}

impl Implementation for Running<'_> {
    fn subjects(&self) -> Vec<&Subject> {
        self.group.iter().map(|(_, binding)| &binding.subject).collect()
    }

    fn why_unforgeable(&self) -> Option<&'static str> {
        self.why_unforgeable
    }

    fn ask(
        &self,
        questions: &mut (dyn Iterator<Item = Question> + Send),
        on_response: OnResponse<'_>,
    ) -> Result<(), String> {
        let requests = questions.map(|Question { subject, mark, vector }| {
            (mark, &self.group[subject].1, ((subject, mark), vector))
        });
        let on_reply = |((subject, mark), vector): ((usize, usize), Vector), reply: Reply<'_>| {
            let response = self.group[subject].1.response(&vector, reply);
            on_response(Question { subject, mark, vector }, response);
        };
        lock(&self.connection)
            .as_mut()
            .ok_or("the verifier has been closed")?
            .ask(requests, &on_reply)
            .map_err(|error| error.0)
    }

    fn hashes(&self, subject: usize, vectors: &[&Vector]) -> Option<Vec<Vec<Hashed>>> {
        let (check, binding) = &self.group[subject];
        match lock(&self.connection).as_mut()? {
            Connection::Session(session) if session.greeting().hashes || check.function().is_some() => {
                Some(shown::hashes(session, binding, vectors))
            }
            _ => None,
        }
    }

    fn is_slow(&self) -> bool {
        self.is_slow
    }

    fn can_carry(&self, subject: usize, vector: &Vector) -> bool {
        self.group[subject].1.body(vector).is_ok()
    }

    fn afresh(&self) -> Option<Box<dyn Implementation + Send + '_>> {
        Some(Box::new(self.alone().ok()?))
    }

    fn was_interrupted(&self) -> bool {
        fairvec_harness::interrupted()
    }
}
