//! The HTTP side. It only queues what it is told, so the game never waits for coverage.

use super::{NO_POSITION, Post, Token};
use crate::{CaptureError, Event, Result, Stream, Tap, TapKind, tap::Feed};
use http_body_util::{BodyExt, Empty};
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Body, Bytes, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use mapscope_coverage::{Digest, Pose};
use std::{
    collections::VecDeque,
    convert::Infallible,
    net::{Ipv4Addr, TcpListener},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};
use tokio::{task::JoinHandle, time::timeout};

const MAX_BODY_BYTES: usize = 1 << 20;
/// A body too large is still read this far, or its sender would lose the answer to a reset.
const MAX_DRAINED_BYTES: u64 = 16 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(2);
/// Longer than the heartbeat, so that the game keeps its connection.
const HEADER_PATIENCE: Duration = Duration::from_secs(6);
/// Past this the oldest is closed, so that idle clients cannot keep the game out.
const MAX_CONNECTIONS: usize = 64;
const WRONG_TOKEN: &str = "A post came with the wrong token. If it was the game's, write its settings file again and \
                           restart the game.";

impl Tap {
    /// Listens on this computer only. Returns the port too: given 0, it is any free one.
    pub fn gsi(port: u16, token: Token) -> Result<(Self, u16)> {
        let failed = move |error: std::io::Error| CaptureError::Listen { port, problem: error.to_string() };
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        let port = socket.set_nonblocking(true).and(socket.local_addr()).map_err(failed)?.port();
        let tap = Self::spawn(TapKind::Gsi, true, move |feed| {
            let game = Game { feed: feed.clone(), token, started: Instant::now(), memory: Mutex::default() };
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
            runtime.block_on(serve(socket, Arc::new(game))).map_err(failed)
        });
        Ok((tap, port))
    }
}

async fn serve(socket: TcpListener, game: Arc<Game>) -> std::io::Result<()> {
    let socket = tokio::net::TcpListener::from_std(socket)?;
    let mut connections = VecDeque::<JoinHandle<_>>::new();
    while !game.feed.is_stopped() {
        let Ok(Ok((stream, _))) = timeout(Duration::from_millis(100), socket.accept()).await else { continue };
        connections.retain(|connection| !connection.is_finished());
        if connections.len() >= MAX_CONNECTIONS {
            connections.pop_front().inspect(|oldest| oldest.abort());
        }
        let game = game.clone();
        let service = service_fn(move |request| answer(request, game.clone()));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEADER_PATIENCE);
        connections.push_back(tokio::spawn(http.serve_connection(TokioIo::new(stream), service)));
    }
    Ok(())
}

async fn answer(
    request: Request<Incoming>,
    game: Arc<Game>,
) -> std::result::Result<Response<Empty<Bytes>>, Infallible> {
    let mut response = Response::new(Empty::new());
    if let Err(refusal) = body_of(request).await.and_then(|body| game.hear(&body)) {
        game.feed.count_refusal();
        *response.status_mut() = refusal;
    }
    Ok(response)
}

async fn body_of(request: Request<Incoming>) -> std::result::Result<Vec<u8>, StatusCode> {
    if request.method() != Method::POST {
        return Err(StatusCode::METHOD_NOT_ALLOWED);
    }
    let (mut body, mut bytes, mut received) = (request.into_body(), Vec::new(), 0);
    let stated = body.size_hint().lower();
    let read = async {
        while stated.max(received) <= MAX_DRAINED_BYTES
            && let Some(frame) = body.frame().await
        {
            let piece = frame.map_err(|_| StatusCode::BAD_REQUEST)?.into_data().unwrap_or_default();
            received += piece.len() as u64;
            bytes.extend(piece.iter().take(MAX_BODY_BYTES - bytes.len()));
        }
        Ok(())
    };
    let outcome = timeout(BODY_PATIENCE, read).await.unwrap_or(Err(StatusCode::REQUEST_TIMEOUT));
    if stated.max(received) > MAX_BODY_BYTES as u64 {
        Err(StatusCode::PAYLOAD_TOO_LARGE)
    } else {
        outcome.map(|()| bytes)
    }
}

struct Game {
    feed: Feed,
    token: Token,
    started: Instant,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    stream: Option<Stream>,
    /// Whom the last post gave a pose for.
    watched: Option<Digest>,
    explained_position: bool,
    explained_token: bool,
}

impl Game {
    fn hear(&self, body: &[u8]) -> std::result::Result<(), StatusCode> {
        let post = Post::parse(body).ok_or(StatusCode::BAD_REQUEST)?;
        let (feed, memory) = (&self.feed, &mut *self.memory.lock().unwrap_or_else(PoisonError::into_inner));
        if !post.token.as_ref().is_some_and(|given| self.token.matches(given)) {
            memory.explained_token = memory.explained_token || feed.offer(Event::Notice(WRONG_TOKEN.into()));
            return Err(StatusCode::UNAUTHORIZED);
        }
        feed.count_message(post.watched.is_some());
        let named = post.map.map(|map| Stream::new(&map, TapKind::Gsi));
        let unnamed = || post.watched.map(|_| Stream::new("", TapKind::Gsi));
        let stream = named.or_else(|| memory.stream.clone()).or_else(unnamed);
        if stream != memory.stream && stream.clone().is_some_and(|stream| feed.offer(Event::Begin(stream))) {
            (memory.stream, memory.watched) = (stream.clone(), None);
        }
        let before = std::mem::replace(&mut memory.watched, post.watched.map(|watched| watched.who));
        match post.watched {
            Some(watched) if stream == memory.stream => {
                // The game's own timestamps are whole seconds.
                let pose = Pose::new(self.started.elapsed().as_secs_f64(), watched.eye, watched.view);
                let pose = Pose { cut: before != Some(watched.who), preview: !watched.is_user, ..pose };
                feed.offer(Event::Reading(pose.into()));
                memory.explained_position = true;
            }
            None if post.in_play && !memory.explained_position => {
                memory.explained_position = feed.offer(Event::Notice(NO_POSITION.into()));
            }
            _ => {}
        }
        Ok(())
    }
}
