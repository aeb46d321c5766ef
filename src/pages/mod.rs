//! Single HTML files that open from disk: their sources, and how data gets into them.

#[cfg(feature = "cli")]
pub(crate) mod viewer;

use std::fmt::Display;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy)]
pub(crate) enum Page {
    Report,
    #[cfg(feature = "cli")]
    Viewer,
}

impl Page {
    /// `data` is JSON that is [`embeddable`].
    pub fn write(self, data: &dyn Display, out: &mut dyn Write) -> io::Result<()> {
        let (title, style, body, scripts): (_, _, _, &[&str]) = match self {
            #[cfg(feature = "cli")]
            Self::Viewer => (
                "viewer",
                include_str!("view.css"),
                include_str!("view.html"),
                &[
                    include_str!("film.js"),
                    include_str!("shaders.js"),
                    include_str!("solids.js"),
                    include_str!("marks.js"),
                    include_str!("scene.js"),
                    include_str!("camera.js"),
                    include_str!("timeline.js"),
                    include_str!("view.js"),
                ],
            ),
            Self::Report => (
                "report",
                include_str!("report.css"),
                include_str!("report.html"),
                &[
                    include_str!("charts.js"),
                    include_str!("excerpts.js"),
                    include_str!("folders.js"),
                    include_str!("table.js"),
                    include_str!("report.js"),
                ],
            ),
        };
        let head = include_str!("head.html");
        let shared = include_str!("page.css");
        writeln!(
            out,
            "{head}<title>afterswing {title}</title>\n<style>\n{shared}{style}</style>\n<body>\n{body}"
        )?;
        writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
        for script in [include_str!("page.js"), include_str!("stage.js")].iter().chain(scripts) {
            writeln!(out, "<script>\n{script}</script>")?;
        }
        Ok(())
    }
}

/// JSON that cannot end the element that it is in.
pub(crate) fn embeddable(json: &Value) -> String {
    json.to_string().replace('<', "\\u003c")
}

fn encoded<T: bytemuck::Pod>(values: &[T]) -> String {
    BASE64_STANDARD.encode(bytemuck::cast_slice(values))
}

/// Numbers as 16-bit multiples of `scale`, in base64.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Packed {
    scale: f32,
    data: String,
}

impl Packed {
    pub fn new(numbers: &[f32]) -> Self {
        let sizes = numbers.iter().map(|it| it.abs()).filter(|it| it.is_finite());
        let scale = sizes.fold(1e-6, |most, size| if size > most { size } else { most })
            / f32::from(i16::MAX);
        let whole =
            Vec::from_iter(numbers.iter().map(|it| (it / scale + 0.5f32.copysign(*it)) as i16));
        Self { scale, data: encoded(&whole) }
    }
}
