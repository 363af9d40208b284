//! Tests downloads against a server on the loopback interface.

use super::*;
use flate2::{Compression, write::GzEncoder};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

/// The text "abc", whose digest is a test vector of FIPS 180.
const ABC: Download = Download {
    url: "abc.gz",
    bytes: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    unpacked_sha256: None,
};

/// Gives each reply in turn, then returns the requests.
fn serve(replies: Vec<Vec<u8>>) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/abc.gz", listener.local_addr().unwrap());
    let answer = move |reply: Vec<u8>| {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request = lines
            .take_while(|line| !line.is_empty())
            .collect::<String>();
        stream.write_all(&reply).unwrap();
        request.to_lowercase()
    };
    (
        url,
        thread::spawn(|| replies.into_iter().map(answer).collect()),
    )
}

fn reply(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The error of each attempt but the last, which must succeed, and the requests.
fn attempts(download: &Download, replies: Vec<Vec<u8>>) -> (Vec<String>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let failures = replies.len() - 1;
    let path = folder.path().join("abc.gz");
    let (url, server) = serve(replies);
    let fetch = || download.fetch(&url, &path, &Ui::default());
    let errors = Vec::from_iter((0..failures).map(|_| format!("{:#}", fetch().unwrap_err())));
    assert!(!path.exists());
    fetch().unwrap();
    assert_eq!(io::read_to_string(unpacked(&path).unwrap()).unwrap(), "abc");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    (errors, server.join().unwrap())
}

#[test]
fn a_download_that_is_cut_off_resumes() {
    let replies = vec![
        reply("200 OK", 3, b"a"),
        reply("206 Partial Content", 2, b"bc"),
    ];
    let (errors, requests) = attempts(&ABC, replies);
    assert!(
        errors[0].contains("cut off after 1 of 3 bytes"),
        "{errors:?}"
    );
    assert!(requests[1].contains("range: bytes=1-"), "{requests:?}");
}

#[test]
fn it_starts_again_where_the_server_cannot_resume() {
    let (errors, _) = attempts(
        &ABC,
        vec![reply("200 OK", 3, b"ab"), reply("200 OK", 3, b"abc")],
    );
    assert!(errors[0].contains("cut off after 2"), "{errors:?}");
}

#[test]
fn a_corrupt_download_is_discarded() {
    let (errors, requests) = attempts(
        &ABC,
        vec![reply("200 OK", 3, b"abd"), reply("200 OK", 3, b"abc")],
    );
    assert!(errors[0].contains("wrong checksum"), "{errors:?}");
    assert!(!requests[1].contains("range"), "{requests:?}");
}

#[test]
fn an_absent_file_or_a_silent_server_is_named() {
    let replies = vec![
        reply("404 Not Found", 0, b""),
        Vec::new(),
        reply("200 OK", 3, b"abc"),
    ];
    let (errors, _) = attempts(&ABC, replies);
    assert!(
        errors[0].contains("abc.gz: the server answered 404"),
        "{errors:?}"
    );
    assert!(
        errors[1].starts_with("cannot download http://127.0.0.1"),
        "{errors:?}"
    );
}

#[test]
fn contents_that_were_compressed_anew_pass() {
    let download = Download {
        bytes: 20,
        sha256: "another compression's",
        unpacked_sha256: Some(ABC.sha256),
        ..ABC
    };
    let replies = [gzip(b"abd"), gzip(b"abc")].map(|body| reply("200 OK", body.len(), &body));
    let (errors, _) = attempts(&download, replies.into());
    assert!(errors[0].contains("wrong checksum"), "{errors:?}");
}

#[test]
fn an_archive_becomes_a_folder_whole_or_not_at_all() -> Result<()> {
    let mut builder = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(4000);
    header.set_mode(0o644);
    builder.append_data(&mut header, "top/meta/test.txt", [7; 4000].as_slice())?;
    let whole = builder.into_inner()?;
    let root = tempfile::tempdir()?;
    let archive = root.path().join("set.tar.gz");
    let folder = root.path().join("set");

    fs::write(&archive, gzip(&whole[..2000]))?;
    assert!(unpack(&archive, &folder).is_err() && !folder.exists());
    fs::write(&archive, gzip(&whole))?;
    unpack(&archive, &folder)?;
    assert_eq!(fs::read(folder.join("meta/test.txt"))?, [7; 4000]);
    assert_eq!(fs::read_dir(&root)?.count(), 1);
    Ok(())
}
