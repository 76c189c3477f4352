//! Servers on loopback.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::{Child, Command},
    thread,
};

/// A process that announces itself on stdout, and ends when this is dropped.
pub struct Background(Child);

impl Background {
    /// Returns what follows `announcement` on its line, up to a space.
    pub fn start(command: &mut Command, announcement: &str) -> (Self, String) {
        Self::try_start(command, announcement).unwrap_or_else(|output| panic!("it ended: {output}"))
    }

    /// The error is what the process printed before it ended.
    pub fn try_start(command: &mut Command, announcement: &str) -> Result<(Self, String), String> {
        let mut process = Self(command.spawn().unwrap());
        let stdout = BufReader::new(process.0.stdout.take().unwrap());
        let mut lines = stdout.lines().map_while(Result::ok);
        let mut output = String::new();
        while let Some(line) = lines.next() {
            if let Some((_, rest)) = line.split_once(announcement) {
                let announced = rest.split(' ').next().unwrap_or_default().to_owned();
                // A process that finds its output closed may die of it.
                thread::spawn(move || lines.count());
                return Ok((process, announced));
            }
            output += &line;
        }
        Err(output)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// Closes the connection halfway through the body.
    pub cut: bool,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: body.into(),
            cut: false,
        }
    }
}

pub struct Request {
    pub is_head: bool,
    pub path: String,
    /// Each as `name: value`, in small letters.
    headers: Vec<String>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

/// Answers each request's path with `reply`, in ways that a real server would not. Returns its URL.
pub fn mock(reply: impl Fn(&str) -> Reply + Send + 'static) -> String {
    mock_requests(move |request| reply(&request.path))
}

pub fn mock_requests(mut reply: impl FnMut(&Request) -> Reply + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut lines = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let first = lines.next().unwrap_or_default();
            let Some(path) = first.split(' ').nth(1) else {
                continue;
            };
            let headers = lines.map(|line| line.to_lowercase()).collect();
            let request = Request {
                is_head: first.starts_with("HEAD"),
                path: path.into(),
                headers,
            };

            let Reply {
                status,
                headers,
                body,
                cut,
            } = reply(&request);
            let headers: String = headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}\r\n"))
                .collect();
            let head = format!(
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
                body.len()
            );
            let sent = if request.is_head {
                0
            } else {
                body.len() / if cut { 2 } else { 1 }
            };
            stream
                .write_all(&[head.as_bytes(), &body[..sent]].concat())
                .ok();
        }
    });
    url
}
