//! The TLS of one connection, with no socket of its own: records in, records out.

use std::io::{self, ErrorKind, Read, Write};

use rustls::ServerConnection;

/// Boxed, so that a socket without one pays only for a pointer.
pub(crate) struct Session(Box<ServerConnection>);

impl Session {
    pub(super) fn new(mut connection: ServerConnection) -> Session {
        // Nothing stays in its buffer, and a limit would cut a large snapshot short.
        connection.set_buffer_limit(None);
        Session(Box::new(connection))
    }

    /// Reads plain text, taking from `records` as it needs. Their end is `WouldBlock`, and it keeps
    /// the start of one that is not whole.
    pub fn open(&mut self, records: &mut &[u8], into: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.reader().read(into) {
                Err(error) if error.kind() == ErrorKind::WouldBlock && !records.is_empty() => {
                    self.0.read_tls(records)?;
                    self.0.process_new_packets().map_err(io::Error::other)?;
                }
                read => return read,
            }
        }
    }

    /// Replaces plain text with its records, after any that were owed.
    pub fn seal(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.0.writer().write_all(bytes)?;
        bytes.clear();
        self.take_records(bytes)
    }

    /// The same for the last bytes of the connection.
    pub fn seal_last(mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.seal(bytes)?;
        self.0.send_close_notify();
        self.take_records(bytes)
    }

    fn take_records(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        while self.0.wants_write() {
            self.0.write_tls(out)?;
        }
        Ok(())
    }
}
