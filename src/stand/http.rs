//! Connections, and the bounds on them.
//!
//! One thread does all the waiting on sockets. Whatever reads or changes the log runs on other threads.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::channel::Channel;
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::guard::POLICY;
use super::request::{Fields, Reply};
use super::{PATIENCE, Stand, frame, routes, upload};

/// This leaves the recorder its files even where a process may open only 256.
const MOST_CONNECTIONS: usize = 64;
const MOST_STREAMS: usize = 24;
const MOST_WORKERS: usize = 8;
const MOST_FORM_BYTES: usize = 64 << 10;
/// This frees the place of a browser that has stopped reading. The others connect again.
const LONGEST_CONNECTION: Duration = Duration::from_secs(3600);
/// The state is sent at least this often, so that a browser can tell a silence from a lost connection.
const HEARTBEAT: Duration = Duration::from_secs(5);

type Response = hyper::Response<Either<Full<Bytes>, Channel<Bytes>>>;

/// Starts to answer on this socket.
pub fn serve(socket: std::net::TcpListener, stand: Arc<Stand>) -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(MOST_WORKERS)
        .build()?;
    socket.set_nonblocking(true)?;
    let socket = runtime.block_on(async { TcpListener::from_std(socket) })?;
    std::thread::spawn(move || runtime.block_on(accept(socket, stand)));
    Ok(())
}

async fn accept(socket: TcpListener, stand: Arc<Stand>) {
    let [connections, streams] = [MOST_CONNECTIONS, MOST_STREAMS].map(Semaphore::new).map(Arc::new);
    while let Ok(place) = Arc::clone(&connections).acquire_owned().await {
        let Ok((connection, peer)) = socket.accept().await else {
            // The system is out of files or memory, which may pass.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        // Small events would otherwise wait for one another.
        if !stand.guard.accepts(peer.ip()) || connection.set_nodelay(true).is_err() {
            continue;
        }
        let (stand, streams) = (Arc::clone(&stand), Arc::clone(&streams));
        let answer = service_fn(move |request| {
            let answer = answer(Arc::clone(&stand), Arc::clone(&streams), request);
            async move { Ok::<_, Infallible>(answer.await) }
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MOST_FORM_BYTES);
        let served = http.serve_connection(TokioIo::new(connection), answer);
        tokio::spawn(async move {
            let _ = timeout(LONGEST_CONNECTION, served).await;
            drop(place);
        });
    }
}

async fn answer(
    stand: Arc<Stand>,
    streams: Arc<Semaphore>,
    request: hyper::Request<Incoming>,
) -> Response {
    let (head, body) = request.into_parts();
    let (path, is_change) = (head.uri.path().to_owned(), head.method != Method::GET);
    let is_change = is_change && head.method != Method::HEAD;
    let mut fields = Fields::default();
    fields.add(head.uri.query().unwrap_or_default().as_bytes());
    if let Err(refusal) = stand.guard.check(&head.headers, fields.text("token"), is_change) {
        return respond(Reply::page(frame::notice(refusal.words())).with(StatusCode::FORBIDDEN));
    }
    let cookie = HeaderValue::try_from(stand.guard.cookie()).ok();
    let reply = match (head.method, path.as_str()) {
        (Method::GET, "/events") => return events(&stand, streams),
        (Method::POST, "/upload") => upload::receive(&stand, fields, body).await,
        (Method::GET | Method::HEAD | Method::POST, _) => {
            match timeout(PATIENCE, Limited::new(body, MOST_FORM_BYTES).collect()).await {
                Ok(Ok(form)) => {
                    fields.add(&form.to_bytes());
                    let work = move || routes::answer(&stand, is_change, &path, fields);
                    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| {
                        Reply::refusal(
                            StatusCode::INTERNAL_SERVER_ERROR,
                            "the stand has failed at this",
                        )
                    })
                }
                Ok(Err(_)) => {
                    Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, "that form is too long")
                }
                Err(_) => Reply::refusal(StatusCode::REQUEST_TIMEOUT, "the form did not arrive"),
            }
        }
        _ => Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "the stand takes only GET and POST"),
    };
    let is_page = reply.media_type == Reply::HTML;
    let mut response = respond(reply);
    response.headers_mut().extend(cookie.filter(|_| is_page).map(|it| (header::SET_COOKIE, it)));
    response
}

/// The state now, and again whenever it changes.
fn events(stand: &Stand, streams: Arc<Semaphore>) -> Response {
    let Ok(place) = streams.try_acquire_owned() else {
        let busy = "too many browsers are following the stand";
        return respond(Reply::refusal(StatusCode::SERVICE_UNAVAILABLE, busy));
    };
    let ((mut sender, body), mut state) = (Channel::new(1), stand.state.subscribe());
    tokio::spawn(async move {
        loop {
            let json = serde_json::to_string(&*state.borrow_and_update()).unwrap_or_default();
            let sent =
                timeout(PATIENCE, sender.send_data(format!("data: {json}\n\n").into())).await;
            if !matches!(sent, Ok(Ok(()))) {
                break drop(place);
            }
            let _ = timeout(HEARTBEAT, state.changed()).await;
        }
    });
    respond(Reply::of("text/event-stream", "")).map(|_| Either::Right(body))
}

fn respond(Reply { status, media_type, body, is_constant }: Reply) -> Response {
    let mut response = Response::new(Either::Left(Full::new(body)));
    *response.status_mut() = status;
    for (name, value) in [
        ("content-type", media_type),
        (
            "cache-control",
            if is_constant { "private, max-age=31536000, immutable" } else { "no-store" },
        ),
        ("content-security-policy", POLICY),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
