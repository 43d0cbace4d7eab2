//! Answering one request from the site in memory. No request ever reaches the disk.

use std::io::Cursor;

use tiny_http::{Header, Method, Request, Response};

use super::Preview;
use crate::diagnostic::place;
use crate::route::{OutPath, url};
use crate::source::walk::extension;
use crate::spec::{HOME, NOT_FOUND};

const VERSION_PATH: &str = "/.proofbook/version";
const RELOAD: &str = include_str!("reload.js");
const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

type Reply = Response<Cursor<Vec<u8>>>;

pub fn respond(request: &Request, preview: &Preview) -> Reply {
    // Another site's page can point its own name at this address; its Host then gives it away.
    let host = request
        .headers()
        .iter()
        .find(|header| header.field.equiv("Host"))
        .map(|header| header.value.as_str().to_lowercase());
    if !host.is_some_and(|host| matches!(without_port(&host), "localhost" | "127.0.0.1" | "[::1]"))
    {
        return reply(403, TEXT, "This preview answers only to localhost.".into());
    }
    if !matches!(request.method(), Method::Get | Method::Head) {
        return reply(405, TEXT, "This preview can only be read.".into());
    }
    let path = request.url().split('?').next().unwrap_or_default();
    if path == VERSION_PATH {
        return reply(200, TEXT, preview.version.to_string().into());
    }
    if preview.files.is_empty() {
        return page(
            500,
            b"<!doctype html><meta charset=\"utf-8\"><title>The site cannot be built</title>",
            preview,
        );
    }
    let file = |url: &str| preview.files.get(&OutPath::from_url(url)?);
    let inner = path
        .strip_prefix(&preview.base)
        .map(|inner| if path.ends_with('/') { format!("{inner}{HOME}") } else { inner.into() });
    match inner.as_deref().map(|inner| (inner, file(inner))) {
        Some((inner, Some(bytes))) if extension(inner) == "html" => page(200, bytes, preview),
        Some((inner, Some(bytes))) => reply(200, content_type(inner), bytes.clone()),
        Some((inner, None)) if file(&format!("{inner}/{HOME}")).is_some() => {
            redirect(&format!("{path}/"))
        }
        None if path == "/" || format!("{path}/") == preview.base => redirect(&preview.base),
        _ => page(404, file(NOT_FOUND).map_or(&[], Vec::as_slice), preview),
    }
}

fn without_port(host: &str) -> &str {
    host.rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name)
}

/// A page, with this build's errors and the script that reloads it.
fn page(status: u16, html: &[u8], preview: &Preview) -> Reply {
    let mut added = String::new();
    if !preview.errors.is_empty() {
        added += "<pre role=\"alert\" tabindex=\"0\" style=\"position:fixed;inset:auto 0 0;z-index:9;max-height:40vh;margin:0;padding:1rem;overflow:auto;\
                  border-radius:0;background:#7a1611;color:#fff;white-space:pre-wrap\">";
        for error in preview.errors.iter().take(20) {
            let text = format!(
                "error[{}] {}\n{}. {}\n\n",
                error.code,
                place(&error.file, error.line),
                error.message,
                error.hint
            );
            let _ = pulldown_cmark_escape::escape_html(&mut added, &text);
        }
        added += "</pre>";
    }
    added += &format!(
        "<script data-version=\"{}\" data-from=\"{VERSION_PATH}\">{RELOAD}</script>",
        preview.version
    );
    reply(status, HTML, [html, added.as_bytes()].concat())
}

fn redirect(to: &str) -> Reply {
    with_header(reply(302, TEXT, Vec::new()), "Location", &url::encode(&url::decode(to)))
}

fn reply(status: u16, content_type: &str, body: Vec<u8>) -> Reply {
    let headers = [
        ("Content-Type", content_type),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
    ];
    let response =
        Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
    headers.into_iter().fold(response, |response, (name, value)| with_header(response, name, value))
}

fn with_header(mut response: Reply, name: &str, value: &str) -> Reply {
    Header::from_bytes(name, value).into_iter().for_each(|header| response.add_header(header));
    response
}

fn content_type(name: &str) -> &'static str {
    match &*extension(name) {
        "css" => "text/css; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "pdf" => "application/pdf",
        "xml" => "application/xml",
        "txt" | "toml" | "yml" | "yaml" | "csv" => TEXT,
        _ => "application/octet-stream",
    }
}
