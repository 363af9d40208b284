//! The names that `export --format c` takes and refuses.

use crate::support::c::ffi;
use crate::support::{Run, beside_waves_model, folder, images, run};
use host_train::export::name::check_for_c;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

/// The standard headers that newlib has for C and C++ alike.
const HEADERS: &str = "assert ctype errno fenv float inttypes iso646 limits locale math setjmp \
    signal stdalign stdarg stdbool stddef stdint stdio stdlib string time wchar wctype";
const LANGUAGES: [&str; 3] = ["-xc -std=c99", "-xc -std=gnu2x", "-xc++ -std=gnu++20"];

/// What GCC prints for `code` behind every standard header. `folder` is on the include path.
fn compile(folder: &Path, flags: &str, code: &str) -> String {
    let includes = HEADERS
        .split(' ')
        .map(|name| format!("#include <{name}.h>\n"));
    fs::write(folder.join("all.c"), String::from_iter(includes) + code).unwrap();
    let mut gcc = Command::new("arm-none-eabi-gcc");
    gcc.current_dir(folder).args(flags.split(' '));
    gcc.args(["-Wall", "-Werror", "all.c", "-I.", "-I"]);
    Run::of(gcc.arg(ffi().join("include"))).succeeds().out
}

#[test]
fn a_name_that_clashes_is_refused_with_the_cause_and_only_for_c() {
    let folder = beside_waves_model("c-names-refused");
    for (names, cause) in [
        ("int bool class typeof constexpr xor", "keyword"),
        ("main linux std end", "already gives it a meaning"),
        ("stdint Time features", "would hide"),
        (
            "NULL size_t uint8_t INT8_MAX exit printf sin sinf y1 write",
            "defines or reserves",
        ),
    ] {
        for name in names.split(' ') {
            let line = format!("export model.credal --name {name} --format");
            run(&folder, &format!("{line} c --out c")).fails(&[name, cause]);
            run(&folder, &format!("{line} rust --out rust")).succeeds();
        }
    }
    assert!(!folder.join("c").exists());
}

#[test]
fn names_that_only_resemble_the_librarys_compile() {
    let folder = beside_waves_model("c-names-harmless");
    let mut code = String::new();
    let names = "model KWS ECG ENGINE PRIMARY SIGN Int Main int8 size stream stride torque member \
        island sine logger timer motor_max final";
    for name in names.split(' ') {
        let line = format!("export model.credal --format c --name {name} --out .");
        run(&folder, &line).succeeds();
        code += &format!("#include \"{name}.c\"\n");
    }
    for language in LANGUAGES {
        compile(&folder, &format!("{language} -fsyntax-only"), &code);
    }
}

#[test]
fn an_image_models_width_may_not_be_that_of_an_integer() {
    let folder = folder("c-names-images");
    images::split(&folder, "train", 300, &[0, 1, 2], [28, 28]);
    run(
        &folder,
        "train train-images-idx3-ubyte --members 1 --epochs 8 --out out",
    )
    .succeeds();
    let export = "export out/model.credal --format c --out . --name";
    run(&folder, &format!("{export} int8")).fails(&["INT8_WIDTH"]);
    run(&folder, &format!("{export} int8_net")).succeeds();
}

/// The compiler is the judge: each word of the headers must be refused, or be free to define.
#[test]
fn every_word_of_the_standard_headers_is_refused_or_compiles() {
    let folder = folder("c-names-headers");
    for language in LANGUAGES {
        let text = compile(&folder, &format!("{language} -E -dD"), "");
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let names = words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
        let (taken, refused): (BTreeSet<_>, BTreeSet<_>) =
            names.partition(|name| check_for_c(name, false).is_ok());
        assert!(taken.len() > 50 && refused.contains("printf"), "{taken:?}");
        let models = taken
            .iter()
            .map(|name| format!("extern const credal_model {name};\n"));
        let code = format!("#include \"credal.h\"\n{}", String::from_iter(models));
        compile(&folder, &format!("{language} -fsyntax-only"), &code);

        let files = compile(&folder, &format!("{language} -M"), "");
        for path in files.split_whitespace().map(Path::new) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let is_on_path = (path.parent())
                .is_some_and(|parent| parent.ends_with("include") || parent.ends_with("newlib"));
            if is_on_path && !name.starts_with('_') {
                assert!(check_for_c(name, false).is_err(), "{path:?}");
            }
        }
    }
}
