//! The words of each language that a student cannot rename, and what each counts as.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::sources::Family;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Keyword,
    /// `for` and `while` count as one word, since either is easily rewritten as the other.
    Loop,
    /// `true`, `null` and the like, which count as literals.
    Constant,
    /// A modifier or a basic type. Such a word can be added, changed or moved without changing what
    /// the program does, so it is left out.
    Filler,
    /// Starts a line that only names a library. The whole line is left out.
    Import,
    /// A well-known name from a standard library. A student may also give it to a variable, so it
    /// counts as a fixed word only where it is called, or is beside a dot.
    Library,
}

pub type Vocabulary = HashMap<&'static str, Word>;

const SHARED_KEYWORDS: &str = "if else return break continue";
const LIBRARY: &str = "\
    abs add all any append back begin bisect_left ceil charAt chr clear contains containsKey \
    count Counter defaultdict deque dict divmod empty end enumerate equals erase extend fgets fill \
    filter find first float floor format free front get getchar getline heappop heappush in index \
    indexOf input insert int isEmpty items iter join keys len length list log lower lower_bound \
    make malloc map Math math max memcpy memset min next nextDouble nextInt nextLine open ord out \
    parse parseInt peek poll pop pop_back pow print printf Printf println Println push push_back \
    put putchar puts qsort range read readLine readline remove replace reverse reversed round Scan \
    scanf second set size slice sort sorted split sqrt stdin stdout str strcmp strcpy strip strlen \
    substr substring sum swap sys System top toString trim tuple unwrap upper values write zip";

struct Lists {
    keywords: &'static str,
    fillers: &'static str,
    imports: &'static str,
}

const C: Lists = Lists {
    keywords: "case catch cin class cout default define delete do enum goto map new operator pair \
               queue set sizeof stack struct switch template this throw try typedef union vector",
    fillers: "auto bool char const constexpr double endl extern float inline int int32_t int64_t \
              long private protected public register short signed size_t static std string \
              uint32_t uint64_t unsigned void volatile",
    imports: "include pragma using",
};
const JAVA: Lists = Lists {
    keywords: "ArrayDeque ArrayList Arrays BufferedReader case catch class Collections default do \
               enum extends finally HashMap HashSet implements InputStreamReader instanceof \
               interface LinkedList List Map new PriorityQueue Queue Scanner Set StringBuilder \
               StringTokenizer super switch this throw throws try TreeMap",
    fillers: "boolean byte char double Double final float int Integer long Long private protected \
              public short static String var void",
    imports: "import package",
};
const KOTLIN: Lists = Lists {
    keywords: "catch class do downTo fun in is object step this throw try until when",
    fillers: "Boolean Char const Double Float Int internal Long private public String val var",
    imports: "import package",
};
const GO: Lists = Lists {
    keywords: "case chan default defer func go goto interface map range select struct switch type",
    fillers: "bool byte const float32 float64 int int32 int64 rune string uint uint32 uint64 var",
    imports: "import package",
};
const RUST: Lists = Lists {
    keywords: "as enum Err fn impl in match move None Ok println self Self Some struct trait Vec \
               vec where",
    fillers: "bool char const f32 f64 i128 i16 i32 i64 i8 isize let mut pub static u128 u16 u32 \
              u64 u8 usize",
    imports: "mod use",
};
const PYTHON: Lists = Lists {
    keywords: "and as assert class def del elif except finally from global in is lambda nonlocal \
               not or raise try with yield",
    fillers: "pass",
    imports: "from import",
};
const JAVASCRIPT: Lists = Lists {
    keywords: "async await case catch class default delete do extends finally function in \
               instanceof new of switch this throw try typeof yield",
    fillers: "const export let static var",
    imports: "import",
};
/// For a language that the teacher has added. These are words that many languages have.
const OTHER: Lists = Lists {
    keywords: "and begin case class def do elif elsif end fn fun func function in match new not of \
               or struct switch then until when where",
    fillers: "const double float int let long private public static val var void",
    imports: "import require using",
};

pub fn of(family: Family) -> &'static Vocabulary {
    macro_rules! built_once {
        ($lists:expr) => {{
            static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| build(&$lists));
            &WORDS
        }};
    }
    match family {
        Family::C => built_once!(C),
        Family::Java => built_once!(JAVA),
        Family::Kotlin => built_once!(KOTLIN),
        Family::Go => built_once!(GO),
        Family::Rust => built_once!(RUST),
        Family::Python => built_once!(PYTHON),
        Family::JavaScript => built_once!(JAVASCRIPT),
        Family::Other => built_once!(OTHER),
    }
}

/// If a word is in two lists, the later list decides what it counts as.
fn build(lists: &Lists) -> Vocabulary {
    [
        (LIBRARY, Word::Library),
        (SHARED_KEYWORDS, Word::Keyword),
        ("for while loop", Word::Loop),
        (
            "true false True False null NULL nullptr nil None",
            Word::Constant,
        ),
        (lists.keywords, Word::Keyword),
        (lists.fillers, Word::Filler),
        (lists.imports, Word::Import),
    ]
    .into_iter()
    .flat_map(|(words, kind)| words.split_whitespace().map(move |word| (word, kind)))
    .collect()
}
