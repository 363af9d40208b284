//! The link's framing: damage, length limits and unknown requests.

use credal_nostd::link::{
    self, BadFrame, CHUNK, Chunk, Decoder, MAX_FRAME, Packet, Request, Response,
};

fn frame(request: &Request) -> Vec<u8> {
    let packet = Packet {
        exchange: 300,
        index: 0,
        message: request,
    };
    link::encode(&packet, &mut [0; MAX_FRAME]).unwrap().to_vec()
}

fn decode(bytes: &[u8]) -> Vec<Result<Request, BadFrame>> {
    let mut decoder = Decoder::new();
    bytes
        .iter()
        .filter_map(|&byte| decoder.push(byte))
        .map(|packet| packet.map(|packet: Packet<_>| packet.message))
        .collect()
}

#[test]
fn the_bytes_are_those_of_the_specification() {
    let request = Request::Samples(Chunk::from_array([0, -1, 300]));
    assert_eq!(
        frame(&request),
        *b"\x03\xac\x02\x03\x02\x03\x08\x01\xd8\x04\xc9\x58\x9a\xe3\x00"
    );
}

#[test]
fn the_longest_message_fits() {
    let request = Request::Samples(Chunk::from_array([i16::MIN; CHUNK]));
    assert_eq!(decode(&frame(&request)), [Ok(request)]);
    let packet = Packet {
        exchange: u16::MAX,
        index: u16::MAX,
        message: Response::Readings {
            first: u32::MAX,
            values: Chunk::from_array([i16::MIN; CHUNK]),
        },
    };
    assert!(link::encode(&packet, &mut [0; MAX_FRAME]).is_ok());
}

#[test]
fn a_damaged_frame_is_refused_and_the_next_is_read() {
    let good = frame(&Request::Samples(Chunk::from_array([7, 0, -900])));
    let mut damaged = vec![[vec![1; 3 * MAX_FRAME], vec![0]].concat()];
    for index in 0..good.len() - 1 {
        damaged.push([&good[..index], &good[index + 1..]].concat());
        damaged.push([&good[..=index], &good[index..]].concat());
        for bit in 0..8 {
            damaged.push(
                [
                    &good[..index],
                    &[good[index] ^ 1 << bit],
                    &good[index + 1..],
                ]
                .concat(),
            );
        }
    }
    for bytes in damaged {
        let mut messages = decode(&[bytes, frame(&Request::Reset)].concat());
        assert_eq!(messages.pop(), Some(Ok(Request::Reset)));
        assert!(!messages.is_empty() && messages.iter().all(Result::is_err));
    }
}

#[test]
fn a_request_of_a_later_release_is_told_from_a_damaged_one() {
    let packet = Packet {
        exchange: 1,
        index: 0,
        message: (99_u32, "its fields"),
    };
    assert_eq!(
        decode(link::encode(&packet, &mut [0; MAX_FRAME]).unwrap()),
        [Ok(Request::Unknown)]
    );
}
