//! The manual's links, and the README's table of its pages.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Every Markdown file below `docs`.
fn pages() -> Vec<PathBuf> {
    WalkDir::new(root().join("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .collect()
}

/// The targets of the links and pictures in `page`, except those on the web.
fn relative_links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    Parser::new_ext(&text, Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.to_string())
            }
            _ => None,
        })
        .filter(|target| !target.contains("://"))
        .collect()
}

/// The anchor that GitHub gives each heading in `page`.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(words) | Event::Code(words) => heading.push_str(&words),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

/// Whether `link`, on `page`, names a file that exists and, if it has an anchor, a heading there.
fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_path_buf(),
        _ => page.with_file_name(file),
    };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|name| name == anchor))
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let readme = root().join("README.md");
    assert!(!resolves(&readme, "docs/no-such-page.md"));
    assert!(!resolves(&readme, "#no-such-heading"));

    let mut broken = Vec::new();
    let others = [readme, root().join("CHANGELOG.md")];
    for page in pages().into_iter().chain(others) {
        for link in relative_links(&page) {
            if !resolves(&page, &link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let links = relative_links(&root().join("README.md"));
    let pages = pages();
    assert!(!pages.is_empty());
    for page in pages {
        let is_linked = links.iter().any(|link| root().join(link) == page);
        assert!(is_linked, "{} is not in the README", page.display());
    }
}
