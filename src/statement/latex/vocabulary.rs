//! The LaTeX commands that only style text, or stand for a sign.

pub const LIGATURES: [(&str, &str); 6] = [
    ("---", "—"),
    ("--", "–"),
    ("``", "“"),
    ("''", "”"),
    ("`", "‘"),
    ("~", "\u{A0}"),
];

/// The HTML element that a command such as `\textbf{…}`, or a switch such as `\bf`, stands for.
pub fn style_of(command: &str) -> Option<&'static str> {
    Some(match command {
        "textbf" | "bf" | "bfseries" | "paragraph" => "strong",
        "emph" | "textit" | "textsl" | "em" | "it" | "itshape" => "em",
        "texttt" | "tt" | "ttfamily" => "code",
        "underline" => "u",
        "sout" => "s",
        "textsuperscript" => "sup",
        "textsubscript" => "sub",
        "caption" => "small",
        "text" | "textrm" | "textsf" | "textsc" | "textnormal" | "mbox" => "span",
        _ => return None,
    })
}

/// The text of a command that takes no argument. It is empty for one that only guides the layout.
pub fn symbol_of(command: &str) -> Option<&str> {
    Some(match command {
        "%" | "$" | "&" | "#" | "_" | "{" | "}" | " " | "\n" | "LaTeX" | "TeX" => command,
        "," | ";" => "\u{202F}",
        "quad" | "qquad" => "\u{2003}",
        "dots" | "ldots" => "…",
        "textbackslash" => "\\",
        "textasciitilde" => "~",
        "textasciicircum" => "^",
        "textless" => "<",
        "textgreater" => ">",
        "-" | "/" | "@" | "noindent" | "centering" | "hline" | "toprule" | "midrule"
        | "bottomrule" | "smallskip" | "medskip" | "bigskip" | "newpage" | "clearpage"
        | "pagebreak" | "small" | "footnotesize" | "normalsize" | "large" | "hfill" => "",
        _ => return None,
    })
}

/// The combining mark of an accent command such as `\"`.
pub fn accent_of(command: &str) -> Option<char> {
    Some(match command {
        "`" => '\u{300}',
        "'" => '\u{301}',
        "^" => '\u{302}',
        "~" => '\u{303}',
        "\"" => '\u{308}',
        _ => return None,
    })
}
