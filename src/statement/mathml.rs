//! Typesets formulas as MathML, which a browser shows without a script or a downloaded font.
//!
//! The library's markup is not trusted, because the library copies some of a formula's text
//! unescaped, as in `\operatorname{<b>}`. So the markup is rebuilt from lists of harmless elements
//! and attributes, and a formula with any other markup is shown as it was typed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use super::escaped;
use super::formulas::Formula;

pub const MAX_FORMULA_BYTES: usize = 2000;
/// The limit on all of one statement's formulas together.
pub const MAX_TOTAL_BYTES: usize = 100_000;
/// The library calls itself for each level of nesting, with up to 26 KiB of stack in a debug build.
/// Each byte of a formula can open a level.
pub const STACK_BYTES: usize = MAX_FORMULA_BYTES * (40 << 10);

const MATH_ELEMENTS: &str = "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom \
    mprescripts mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder \
    munderover";
/// These HTML elements may style the words in an `mtext`.
const TEXT_ELEMENTS: &str = "b code em i s span u";
const ATTRIBUTES: &str = "accent accentunder depth display displaystyle form height largeop \
    linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel \
    stretchy symmetric voffset width";
/// Common commands that the library lacks.
const MACROS: [(&str, &str); 4] = [
    ("dotsb", "\\cdots"),
    ("dotsc", "\\ldots"),
    ("ensuremath", "{#1}"),
    ("textcolor", "{\\color{#1}#2}"),
];

/// Typesets the formulas of one statement. It must run on a thread with [`STACK_BYTES`] of stack.
pub struct Typesetter {
    converter: LatexToMathML,
    bytes_left: usize,
}

impl Typesetter {
    pub fn new() -> Self {
        let macros = MACROS.map(|(name, meaning)| (name.to_owned(), meaning.to_owned()));
        let config = MathCoreConfig {
            macros: macros.into(),
            ..MathCoreConfig::default()
        };
        Self {
            converter: LatexToMathML::new(config).expect("the macros are valid"),
            bytes_left: MAX_TOTAL_BYTES,
        }
    }

    /// The formula as MathML, or as it was typed if it is broken or too large.
    pub fn html(&mut self, formula: Formula) -> String {
        let class = match formula.display {
            MathDisplay::Inline => "formula",
            MathDisplay::Block => "formula apart",
        };
        match self.mathml(formula) {
            Some(mathml) => format!("<span class=\"{class}\">{mathml}</span>"),
            None => format!("<code class=\"{class}\">{}</code>", escaped(formula.typed)),
        }
    }

    fn mathml(&mut self, formula: Formula) -> Option<String> {
        if formula.tex.len() > MAX_FORMULA_BYTES {
            return None;
        }
        self.bytes_left = self.bytes_left.checked_sub(formula.tex.len())?;
        let tex = without_maths_in_text(formula.tex)
            .replace("\\mbox{", "\\text{")
            .replace("\\hbox{", "\\text{");
        // The global state lets equations be numbered through the whole statement.
        let convert = || {
            self.converter
                .convert_with_global_state(&tex, formula.display)
        };
        let converted = catch_unwind(AssertUnwindSafe(convert)).ok()?.ok()?;
        rebuilt(&converted.mathml)
    }
}

/// Rewrites `\text{if $x$ is odd}` as `\text{if }x\text{ is odd}`, because the library would show
/// the dollar signs.
fn without_maths_in_text(tex: &str) -> String {
    let mut replacements = ["}", "\\text{"].into_iter().cycle();
    let mut rewritten = String::new();
    for letter in tex.chars() {
        if letter == '$' && !rewritten.ends_with('\\') {
            rewritten.extend(replacements.next());
        } else {
            rewritten.push(letter);
        }
    }
    rewritten
}

/// Returns `None` unless the markup is well nested, and has only harmless elements and attributes.
fn rebuilt(markup: &str) -> Option<String> {
    let mut html = String::new();
    let mut open = Vec::new();
    for piece in markup.strip_prefix('<')?.split('<') {
        let (tag, text) = piece.split_once('>')?;
        if let Some(name) = tag.strip_prefix('/') {
            open.pop().filter(|innermost| *innermost == name)?;
            html += &format!("</{name}>");
        } else {
            let content = tag.trim_end_matches('/');
            let (name, attributes) = content.split_once(' ').unwrap_or((content, ""));
            let allowed = match open.last() {
                Some(&("mtext" | "b")) => TEXT_ELEMENTS,
                Some(&("mi" | "mn" | "mo")) => return None,
                _ => MATH_ELEMENTS,
            };
            allowed.split(' ').find(|element| *element == name)?;
            html += &format!("<{name}{}>", rebuilt_attributes(attributes)?);
            if tag.ends_with('/') {
                html += &format!("</{name}>");
            } else {
                open.push(name);
            }
        }
        html += text;
    }
    open.is_empty().then_some(html)
}

fn rebuilt_attributes(mut rest: &str) -> Option<String> {
    let mut html = String::new();
    while !rest.trim().is_empty() {
        let (name, after_name) = rest.trim_start().split_once("=\"")?;
        let (value, after_value) = after_name.split_once('"')?;
        rest = after_value;
        match name {
            "id" => {}
            // The page's security policy blocks a `style` attribute, and a `class` could pick up
            // the page's own styles. `statement.css` applies the few of each that maths needs.
            "style" | "class" => html += &format!(" data-{name}=\"{value}\""),
            _ => {
                ATTRIBUTES.split(' ').find(|allowed| *allowed == name)?;
                html += &format!(" {name}=\"{value}\"");
            }
        }
        if let ("style", Some(colour)) = (name, value.strip_prefix("color:#")) {
            html += &format!(" mathcolor=\"#{}\"", colour.get(..6)?);
        }
    }
    Some(html)
}
