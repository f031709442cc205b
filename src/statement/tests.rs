//! Tests of converting statements, from the text as a teacher types it to the HTML.

use super::mathml::{MAX_FORMULA_BYTES, MAX_TOTAL_BYTES};
use super::*;

fn html_of(statement: Statement) -> String {
    let picture = HandoutFile {
        bytes: [].into(),
        is_listed: false,
    };
    let page = Page {
        link: "/p",
        files: &[("board.png".to_owned(), picture)].into(),
        title: Some("Own Title"),
    };
    to_html(&statement, page).trim_end().to_owned()
}

fn markdown(text: &str) -> String {
    html_of(Statement::Markdown(without_html_comments(text)))
}

fn latex(text: &str) -> String {
    html_of(Statement::Tex(without_tex_comments(text)))
}

/// Asserts that the HTML of each source holds the text beside it.
fn assert_each_holds(convert: fn(&str) -> String, cases: &[(&str, &str)]) {
    for (source, wanted) in cases {
        let html = convert(source);
        assert!(html.contains(wanted), "{source}\n{html}\nlacks {wanted}");
    }
}

#[test]
fn a_statement_runs_nothing_and_loads_only_its_own_files() {
    for (text, html) in [
        ("# Sets", "<h3>Sets</h3>"),
        ("# Own Title\nText", "<p>Text</p>"),
        ("a <b onclick=x>", "<p>a &lt;b onclick=x&gt;</p>"),
        (
            "<script>$x$</script>",
            "<pre><code>&lt;script&gt;$x$&lt;/script&gt;</code></pre>",
        ),
        (
            "[a](javascript:x) [b](//example.com) [c](../x) [d](%2e%2e/x)",
            "<p>a b c d</p>",
        ),
        (
            "![$a$](./board.png)",
            r#"<p><img src="/p/board.png" alt="$a$" /></p>"#,
        ),
        (
            "![a](https://example.com/~a/$b$.png)",
            r#"<p><a href="https://example.com/~a/$b$.png">a</a></p>"#,
        ),
    ] {
        assert_eq!(markdown(text), html);
    }
}

#[test]
fn maths_is_typeset_wherever_it_stands() {
    let power = "<msup><mi>a</mi><mn>2</mn></msup>";
    let sum = "<mi>a</mi><mo>+</mo><mi>b</mi></math>";
    assert_each_holds(
        markdown,
        &[
            ("$a^2$", power),
            ("$ a^2 $", power),
            (r"\(a^2\)", power),
            (r"So \[a^2\] holds", "display=\"block\""),
            ("It costs $5, or $a^2$.", power),
            ("값은$a^2$이다", power),
            ("$b$$a^2$", power),
            ("# The $a^2$", power),
            ("[$a^2$](board.png)", power),
            ("a[^1]\n\n[^1]: $a^2$", power),
            ("$a<b$ and $c>d$", "<mo>&gt;</mo><mi>d</mi>"),
            ("$a*b$ and $c*d$", "</span> and <span"),
            ("$$\na\n+ b\n$$", sum),
            ("Text\n$$\na\n\n+ b\n$$", sum),
            ("\\[\na\n+ b\n\\]", sum),
            ("> $$\n> a\n> + b\n> $$", sum),
            ("1. Item\n   $$\n   a\n   + b\n   $$", sum),
            ("$$\na\n=\nb\n$$", "<mi>a</mi><mo>=</mo><mi>b</mi>"),
            ("|a|b|\n|-|-|\n|$|x|$|last|", "</span></td><td>last</td>"),
            ("|$|x|$|b|\n|-|-|\n|1|2|", "</span></th><th>b</th>"),
            ("|a|\n|-|\n|$\\|x\\|$|", ">|</mo><mi>x</mi>"),
            (r"$$\text{if $x$ is}$$", "</mtext><mi>x</mi><mtext>"),
            (r"$\textcolor{red}{a}$", "mathcolor"),
            (r"$\mbox{a}$", "<mtext>a</mtext>"),
            (r"$\color{red}a$", "mathcolor=\"#FF0000\""),
        ],
    );
}

#[test]
fn prices_ranges_and_code_are_shown_as_typed() {
    for text in [
        "Prices run $5-$20.",
        "From $5 to $20, or 5$-10$, or 5 $ and 6 $.",
        "US$5/US$6 and $$$",
        "(1)~(3), (4)~(6)",
        "1~3, ~a~ and 가~나~다",
    ] {
        assert_eq!(markdown(text), format!("<p>{text}</p>"));
    }
    assert_each_holds(
        markdown,
        &[
            (r"\$a\$ a\[i\]\[j\] \[1, 2\]", "$a$ a[i][j] [1, 2]"),
            ("$a\n\nb$", "<p>$a</p>"),
            ("`$a$ ~ \\(b\\)`", "<code>$a$ ~ \\(b\\)</code>"),
            ("$a `b$`", "$a <code>b$</code>"),
            ("~~~\n$$a$$ ~\n~~~", "<code>$$a$$ ~\n</code>"),
            ("<https://example.com/~a>", ">https://example.com/~a</a>"),
            ("<div>1~2</div>", "1~2"),
            ("~~gone~~", "<del>gone</del>"),
            ("**(1)**~**(3)**", "</strong>~<strong>(3)</strong>"),
        ],
    );
}

#[test]
fn emphasis_may_touch_east_asian_letters() {
    for (text, html) in [
        ("**정수(N)**를", "<strong>정수(N)</strong>를"),
        ("값은**\"가\"**이다", "값은<strong>\"가\"</strong>이다"),
        ("*50%*를", "<em>50%</em>를"),
        ("***(가)***는", "<em><strong>(가)</strong></em>는"),
        ("~~(가)~~는", "<del>(가)</del>는"),
        ("은**`a`**를", "은<strong><code>a</code></strong>를"),
        (
            "(**가**)와 **나**.",
            "(<strong>가</strong>)와 <strong>나</strong>.",
        ),
        ("**「数」**は", "<strong>「数」</strong>は"),
        ("가 * 나 * 다", "가 * 나 * 다"),
    ] {
        assert_eq!(markdown(text), format!("<p>{html}</p>"));
    }
    assert!(markdown("**$N$**을").ends_with("</span></strong>을</p>"));
}

#[test]
fn footnotes_and_aligned_columns_need_no_style_attribute() {
    let note = "Pairs.[^Main]\n\n[^main]: Unordered.";
    let table = "|a|b|\n|-:|:-:|\n|1|2|";
    assert_each_holds(
        markdown,
        &[
            (note, r##"href="#footnote-main">1<"##),
            (note, r#"id="footnote-main""#),
            (note, "Unordered."),
            (table, r#"<th class="align-right">a"#),
            (table, r#"<td class="align-center">2"#),
        ],
    );
}

#[test]
fn maths_cannot_add_markup_of_its_own() {
    for tex in [
        r"\operatorname{<b>}",
        r"\operatorname{<script>}",
        r"\operatorname{</mo></math><img>}",
        r"\operatorname{<!--}",
        r"\text{<script>}",
        r"\nosuchthing{<script>}",
        r"\href{https://example.com}{a}",
        r"\eqref{a}",
        r"\begin{align}a&=b\label{upload}\end{align}",
        r"\begin{cases}a&b\end{cases}",
    ] {
        let html = latex(&format!("\\[{tex}\\] after"));
        for markup in ["<b>", "<script", "<img", "<!", "<a", " id=", " style="] {
            assert!(!html.contains(markup), "{html}");
        }
        assert!(html.ends_with(" after"), "{html}");
    }
}

#[test]
fn broken_or_huge_maths_is_shown_as_typed() {
    let long = "a".repeat(MAX_FORMULA_BYTES + 1);
    let deep = "{".repeat(MAX_FORMULA_BYTES);
    for tex in [r"\frac{a", r"\nosuchthing", &long, &deep] {
        let html = markdown(&format!("${tex}$ and $b$"));
        assert!(html.contains(&format!(">${tex}$</code>")), "{html}");
        assert!(html.contains("<mi>b</mi>"), "{html}");
    }
    let formula = format!("${}$ ", "1".repeat(MAX_FORMULA_BYTES));
    let most = MAX_TOTAL_BYTES / MAX_FORMULA_BYTES;
    let html = markdown(&formula.repeat(most + 1));
    assert_eq!(html.matches("<math").count(), most);
    assert_eq!(html.matches("<code").count(), 1);
}

#[test]
fn a_forged_mark_cannot_multiply_a_formula() {
    let forged = "\u{FDD0}0\u{FDD0}&#xFDD0;0&#xFDD0; ".repeat(100);
    let text = format!("${}$ {forged}", "a".repeat(10_000));
    assert!(markdown(&text).len() < 5 * text.len());
}

#[test]
fn html_comments_are_removed_except_in_code() {
    for (text, kept) in [
        ("a<!-- it is 42 -->b<!-- never closed", "ab"),
        ("a<!-->b", "ab"),
        ("`<!--` a <!-- 42 --> b", "`<!--` a  b"),
        (
            "```\n<!-- a -->\n```\n<!-- 42 -->",
            "```\n<!-- a -->\n```\n",
        ),
        ("    <!-- a\n\nb<!-- 42 -->", "    <!-- a\n\nb"),
        ("a\n\n    <!-- 42 -->\n\nb", "a\n\n    \n\nb"),
        ("a <!-- `42`\n\n```\n42\n```\n--> b", "a  b"),
        ("a <!--\n\n```\n--> b <!-- 42 -->", "a  b "),
    ] {
        assert_eq!(without_html_comments(text), kept);
    }
}

#[test]
fn tex_comments_are_removed_except_in_verbatim_text() {
    for (text, kept) in [
        ("% it is 42\n50\\% of them % or so", "50\\% of them "),
        ("a\\\\% 42\nb", "a\\\\\nb"),
        ("\\verb|a%b| % 42", "\\verb|a%b| "),
        ("a\\begin{comment}42\\end{comment}b", "ab"),
        ("a\\iffalse \\ifx 4\\fi \\iff 2\\fi b", "a b"),
        (&verbatim("a % b"), &verbatim("a % b")),
    ] {
        assert_eq!(without_tex_comments(text), kept);
    }
}

#[test]
fn common_latex_is_converted_and_the_rest_is_shown_as_typed() {
    for (source, html) in [
        ("\\problemname{Own Title}a\n\nb", "<p>a\n<p>b"),
        ("\\section*{Input}a", "<h4>Input</h4><p>a"),
        ("\\emph{a {\\bf b}} c", "<p><em>a <strong>b</strong></em> c"),
        (
            "``\\texttt{--a\\_b}'' 1--2 <\\\"o",
            "<p>“<code>--a_b</code>” 1–2 &#60;o\u{308}",
        ),
        (
            "\\begin{itemize}\\item a\\item b\\end{itemize}c",
            "<ul><li>a<li>b</ul><p>c",
        ),
        (
            "\\begin{tabular}{|l|r|}\\hline a&b\\\\c&d\\\\\\hline\\end{tabular}",
            "<table> <tr><td>a<td>b<tr><td>c<td>d</table>",
        ),
        (
            "\\includegraphics[width=2cm]{board}",
            "<p><img src=\"/p/board.png\" alt=\"board.png\">",
        ),
        ("\\url{javascript:a}", "<p>\\url{javascript:a}"),
        ("\\mine{a}{b} {c}}", "<p>\\mine{a}{b} c}"),
        ("\\textbf{a", "<p><strong>a</strong>"),
        (
            "\\begin{tikzpicture}$a$\\end{tikzpicture}",
            "<pre><code>\\begin{tikzpicture}$a$\\end{tikzpicture}</code></pre>",
        ),
        (
            &verbatim("\\end{verbatim*}$a$"),
            "<pre><code>\\end{verbatim*}$a$</code></pre>",
        ),
    ] {
        assert_eq!(latex(source), html);
    }
    assert_each_holds(
        latex,
        &[
            ("$ n $1", "<mi>n</mi>"),
            (r"\begin{align*}a&=b\end{align*}", "<mtable"),
            (r"\begin{equation}a\end{equation}", "(1)"),
        ],
    );
}

#[test]
fn the_title_is_the_first_heading() {
    let of_markdown = |text: &str| Statement::Markdown(text.into());
    for (statement, expected) in [
        (of_markdown("# Two *Giraffes*\n# B"), Some("Two Giraffes")),
        (of_markdown("```\n# a\n```\nB\n==="), Some("B")),
        (of_markdown("## $N$ for $5-$9"), Some("N for $5-$9")),
        (of_markdown("Add them.\n## Input"), None),
        (of_markdown("#\ntext"), None),
        (
            Statement::Tex("\\problemname{A \\& B}".into()),
            Some("A & B"),
        ),
    ] {
        assert_eq!(title(&statement).map(|it| it.text).as_deref(), expected);
    }
}

#[test]
fn any_jumble_of_signs_is_converted_and_leaks_no_markup_or_mark() {
    let signs = "$ $$ \\( \\) \\[ \\] \\ ` ``` * ** ~ | - > < <script> <!-- --> { } [ ]( ) ! # & % \
        가 a 1 ^ _ \n \n\n \t \\verb \\begin{tabular}{l} \\end{tabular} \\item \\bf \\' \\text{ \
        \\operatorname{ \\iffalse \\fi \\problemname{ \\section{ [^a] [^a]:";
    let signs: Vec<_> = signs.split(' ').chain([" ", "    "]).collect();
    let page = Page {
        link: "/p",
        files: &BTreeMap::new(),
        title: None,
    };
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text: String = (0..20)
            .filter_map(|_| random.choice(&signs).copied())
            .collect();
        let from_markdown = markdown::to_html(&without_html_comments(&text), page);
        let from_latex = latex::to_html(&without_tex_comments(&text), page);
        assert!(!from_latex.contains("<script"), "{text:?}");
        assert!(!from_markdown.contains("<script"), "{text:?}");
        assert!(
            !from_markdown.contains(['\u{FDD0}', '\u{FDD1}']),
            "{text:?}"
        );
    }
}
