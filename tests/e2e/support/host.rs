//! A static host on loopback that can be made to fail as networks do.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
};

#[derive(Clone, Copy)]
pub enum Fault {
    /// Sends half of the file, and keeps the connection open.
    Stall,
    NotFound,
    LoginPage,
}

#[derive(Default)]
struct State {
    /// Each applies to the paths that hold its text.
    faults: Vec<(String, Fault)>,
    requests: Vec<String>,
}

pub struct Host {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Host {
    pub fn serve(folder: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let (folder, state) = (folder.to_owned(), host.state.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, state) = (folder.clone(), state.clone());
                thread::spawn(move || answer(stream, folder, &state));
            }
        });
        host
    }

    pub fn fail(&self, part_of_path: &str, fault: Fault) {
        let faults = &mut self.state.lock().unwrap().faults;
        faults.push((part_of_path.into(), fault));
    }

    pub fn recover(&self) {
        self.state.lock().unwrap().faults.clear();
    }

    /// How often a path that holds this text has been asked for.
    pub fn requests_for(&self, part_of_path: &str) -> usize {
        let requests = &self.state.lock().unwrap().requests;
        let fitting = requests.iter().filter(|path| path.contains(part_of_path));
        fitting.count()
    }
}

fn answer(mut stream: TcpStream, folder: PathBuf, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let path = match head.first()?.split(' ').nth(1)? {
        "/" => "index.html",
        path => path.trim_start_matches('/'),
    };
    let fault = {
        let mut state = state.lock().unwrap();
        state.requests.push(path.into());
        let mut faults = state.faults.iter();
        faults
            .find(|(part, _)| path.contains(part))
            .map(|&(_, fault)| fault)
    };
    let (status, kind, body) = match (fault, fs::read(folder.join(path))) {
        (Some(Fault::LoginPage), _) => (200, "text/html", b"<html>Log in</html>".to_vec()),
        (Some(Fault::NotFound), _) | (_, Err(_)) => (404, "text/plain", Vec::new()),
        (_, Ok(body)) => (200, kind_of(path), body),
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncache-control: no-store\r\n\
         content-type: {kind}\r\ncontent-length: {length}\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).ok()?;
    if matches!(fault, Some(Fault::Stall)) {
        stream.write_all(&body[..length / 2]).ok()?;
        // This returns once the browser has given up.
        return stream.read_exact(&mut [0]).ok();
    }
    stream.write_all(&body).ok()
}

fn kind_of(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}
