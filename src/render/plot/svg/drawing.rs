//! Writes SVG elements. All text passes through here to be escaped.

use std::fmt;

use crate::render::plot::label::{self, escape};

/// A generous width for a column of 12-pixel text, since the reader's font is unknown.
const COLUMN: f64 = 7.0;

/// Across and down, in pixels.
pub type Spot = (f64, f64);

#[derive(Default)]
pub struct Drawing {
    markup: String,
    /// Where the next thing goes, below all that is drawn.
    pub height: f64,
}

impl Drawing {
    pub fn heading(&mut self, text: &str, size: f64, width: f64) {
        // Bold letters are wider: at 11 pixels they match plain ones at 12.
        let text = escape(&label::name(text, columns_in(width * 11.0 / size)));
        let y = self.height + size;
        self.add(format!(r#"<text y="{y}" font-size="{size}" font-weight="600">{text}</text>"#));
        self.height = y + 8.0;
    }

    /// `y` is the middle of the letters.
    pub fn text(&mut self, class: &str, (x, y): Spot, text: &str) {
        let (x, y, text) = (Pixels(x), Pixels(y + 4.0), escape(text));
        let class = if class.is_empty() { String::new() } else { format!(r#" class="{class}""#) };
        self.add(format!(r#"<text{class} x="{x}" y="{y}">{text}</text>"#));
    }

    pub fn path(&mut self, class: &str, data: &str) {
        if !data.is_empty() {
            self.add(format!(r#"<path class="{class}" d="{data}"/>"#));
        }
    }

    /// Text that runs upward from the spot.
    pub fn upright_text(&mut self, (x, y): Spot, text: &str) {
        let (x, y, text) = (Pixels(x + 4.0), Pixels(y), escape(text));
        self.add(format!(r#"<text transform="translate({x} {y}) rotate(-90)">{text}</text>"#));
    }

    /// A path that is filled with one colour, whatever the theme.
    pub fn area(&mut self, [red, green, blue]: [u8; 3], data: &str) {
        if !data.is_empty() {
            self.add(format!(
                r#"<path class="area" fill="rgb({red},{green},{blue})" d="{data}"/>"#
            ));
        }
    }

    /// Gives a tooltip to whatever `draw` adds.
    pub fn titled(&mut self, title: &str, draw: impl FnOnce(&mut Self)) {
        self.add(format!("<g><title>{}</title>", escape(title)));
        draw(self);
        self.add("</g>");
    }

    pub fn place(&mut self, part: &Self, x: f64, y: f64) {
        self.add(format!("<g transform=\"translate({x} {y})\">\n{part}</g>"));
        self.height = self.height.max(y + part.height);
    }

    fn add(&mut self, element: impl AsRef<str>) {
        self.markup.extend([element.as_ref(), "\n"]);
    }
}

impl fmt::Display for Drawing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.markup)
    }
}

/// A coordinate, to a tenth of a pixel.
struct Pixels(f64);

impl fmt::Display for Pixels {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0).fmt(formatter)
    }
}

/// Path data that joins `spots`.
pub fn through(spots: impl IntoIterator<Item = Spot>) -> String {
    let pairs = spots.into_iter().map(|(x, y)| format!("{},{}", Pixels(x), Pixels(y)));
    format!("M{}", pairs.collect::<Vec<_>>().join(" "))
}

pub fn columns_in(width: f64) -> usize {
    (width / COLUMN) as usize
}

/// The pixels that the widest of `texts` needs.
pub fn width_of(texts: &[String]) -> f64 {
    label::widest(texts) as f64 * COLUMN
}
