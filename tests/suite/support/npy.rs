//! Writes `.npy` files by NumPy's specification, and reads them.

/// The type of the values, as NumPy spells it, and their order.
#[derive(Clone, Copy)]
pub struct Layout {
    pub descr: &'static str,
    pub fortran: bool,
}

pub const F64: Layout = Layout {
    descr: "<f8",
    fortran: false,
};
pub const I64: Layout = Layout {
    descr: "<i8",
    fortran: false,
};

/// The array whose value at each index is `value`.
pub fn bytes<const N: usize>(
    layout: Layout,
    shape: [usize; N],
    value: impl Fn([usize; N]) -> f64,
) -> Vec<u8> {
    let descr = layout.descr;
    let order = if layout.fortran { "True" } else { "False" };
    let lengths = String::from_iter(shape.map(|length| format!("{length},")));
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({lengths})}}");
    let mut bytes = [
        &b"\x93NUMPY\x01\x00\x76\x00"[..],
        format!("{header:117}\n").as_bytes(),
    ]
    .concat();

    for mut place in 0..shape.iter().product() {
        let mut index = [0; N];
        for step in 0..N {
            let axis = if layout.fortran { step } else { N - 1 - step };
            (index[axis], place) = (place % shape[axis], place / shape[axis]);
        }
        let mut little = match &descr[1..] {
            "f4" => (value(index) as f32).to_le_bytes().to_vec(),
            "f8" => value(index).to_le_bytes().to_vec(),
            _ => (value(index) as i64).to_le_bytes().to_vec(),
        };
        if descr.starts_with('>') {
            little.reverse();
        }
        bytes.extend(little);
    }
    bytes
}

pub fn read(path: &std::path::Path) -> Vec<f32> {
    let file = npyz::NpyFile::new(std::fs::File::open(path).unwrap());
    file.unwrap().into_vec().unwrap()
}
