//! A model's endpoint on loopback, at which the test answers each request by hand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use serde_json::{Value, json};

use crate::survival::PATIENCE;

pub struct Mock {
    pub url: String,
    calls: Receiver<Call>,
}

pub struct Call {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    pub at: Instant,
    stream: TcpStream,
}

impl Mock {
    pub fn start() -> Mock {
        let (listener, (sender, calls)) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            listener
                .incoming()
                .flatten()
                .filter_map(read)
                .try_for_each(|call| sender.send(call).ok())
        });
        Mock { url, calls }
    }

    #[track_caller]
    pub fn next(&self) -> Call {
        self.calls.recv_timeout(PATIENCE).expect("a request")
    }

    pub fn is_idle(&self) -> bool {
        self.calls.try_recv().is_err()
    }
}

fn read(stream: TcpStream) -> Option<Call> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = Vec::from_iter(lines).join("\n").to_lowercase();
    let mut body =
        vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Call {
        head,
        body: serde_json::from_slice(&body).ok()?,
        at: Instant::now(),
        stream: reader.into_inner(),
    })
}

impl Call {
    /// Each of `headers` ends with its line. The caller may have hung up.
    pub fn respond(mut self, status: u16, headers: &str, body: Value) {
        let body = body.to_string();
        let response = format!(
            "HTTP/1.1 {status} Mock\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
        self.stream.write_all(response.as_bytes()).ok();
    }

    /// With this text from the model, for 700 tokens in and 300 out, in the dialect that was spoken.
    pub fn reply(self, text: impl ToString) {
        let text = text.to_string();
        let body = match self.head.starts_with("post /v1/messages ") {
            true => json!({
                "content": [{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": text }],
                "usage": { "input_tokens": 700, "output_tokens": 300 },
            }),
            false => json!({
                "choices": [{ "message": { "role": "assistant", "content": text } }],
                "usage": { "prompt_tokens": 700, "completion_tokens": 300 },
            }),
        };
        self.respond(200, "", body);
    }

    /// The user's message, which is JSON.
    pub fn situation(&self) -> Value {
        serde_json::from_str(
            self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap(),
        )
        .unwrap()
    }
}
