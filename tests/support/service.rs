//! The service and the database of the tests: `service PORT [DB_PORT [eager|proxy]]`. Each path is one behaviour.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let has_db =
        || args.get(1).is_none_or(|db| TcpStream::connect(format!("127.0.0.1:{db}")).is_ok());
    if args.get(2).is_some() && !has_db() {
        if args[2] == "proxy" {
            // As a container's published port does while its program waits.
            TcpListener::bind(format!("127.0.0.1:{}", args[0]))?.incoming().for_each(drop);
        }
        return Err(io::Error::other("no database"));
    }
    let mut posted = String::new();
    for mut client in TcpListener::bind(format!("127.0.0.1:{}", args[0]))?.incoming().flatten() {
        let mut reader = BufReader::new(&client);
        let lines = (&mut reader).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = String::new();
        reader.take(length.unwrap_or(0)).read_to_string(&mut body)?;
        let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let (status, answer) = match path {
            "/" | "/cached" | "" => (200, "soup".into()),
            "/posted" => (200, posted.clone()),
            "/crash" if !has_db() => std::process::exit(3),
            "/hang" if !has_db() => loop {
                std::thread::park();
            },
            _ if path == "/post" => {
                posted = format!("{head:?} {body}");
                (201, "stored".into())
            }
            "/moved" => (302, "moved".into()),
            _ if has_db() => (200, "soup".into()),
            _ => (503, format!("no database for {:?}", std::env::var("LOGIN").ok())),
        };
        let length = answer.len();
        let _ = write!(
            client,
            "HTTP/1.1 {status} X\r\nLocation: /\r\nContent-Length: {length}\r\n\r\n{answer}"
        );
    }
    Ok(())
}
