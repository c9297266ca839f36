//! From a sentence to what it asks for. Pure.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::browser::live::{Chord, Direction};
use crate::text::words::{listed, squeeze};

#[derive(Debug, Clone, PartialEq)]
pub enum Instruction {
    /// The words that describe a control, and what to do with it.
    On(String, Deed),
    Press(Chord),
    Scroll(Direction),
    /// So many pages forward. Zero reloads.
    Travel(isize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Deed {
    Click,
    /// A click that is meant to lead somewhere, and not to change a field.
    Open,
    DoubleClick,
    RightClick,
    Hover,
    /// Scroll to it.
    Reveal,
    /// There was no known verb, so the words must be all of a control's name, as in "log in".
    Named,
    /// The words name an option, a box or something to click.
    Pick,
    Choose(String),
    Tick(bool),
    /// Give this value to a field of any kind.
    Set(String),
    Type {
        text: String,
        submit: bool,
    },
}

/// The error says how to put it instead.
pub fn parse(sentence: &str) -> Result<Instruction, &'static str> {
    let sentence = Sentence::new(sentence)?;
    let found = FORMS.iter().find_map(|(pattern, read)| {
        let parts = pattern.captures(&sentence.outline)?;
        read(&Parts {
            parts,
            sentence: &sentence,
        })
        .transpose()
    });
    found.unwrap_or(Err(SAY_A_STEP))
}

/// A sentence in which each quotation is one sign, so that no word in it is taken for grammar.
struct Sentence {
    outline: String,
    quotations: Vec<String>,
}

/// What a form's pattern found.
struct Parts<'a> {
    parts: Captures<'a>,
    sentence: &'a Sentence,
}

/// None leaves the sentence to the later forms.
type Reading = Result<Option<Instruction>, &'static str>;
type Reader = fn(&Parts<'_>) -> Reading;

impl Sentence {
    fn new(text: &str) -> Result<Self, &'static str> {
        static QUOTATION: LazyLock<Regex> = LazyLock::new(|| {
            compiled(r#"(?s)(?:^|\s)(?:"(.*?)"|“(.*?)”|'(.*?)'|‘(.*?)’|`(.*?)`)(?:[.,!]?$|,?\s)"#)
        });
        if text.contains(|c| quotation_number(c).is_some()) {
            return Err(SAY_A_STEP);
        }
        let (mut outline, mut quotations, mut rest) = (String::new(), Vec::new(), text.trim());
        while let Some(found) = QUOTATION.captures(rest) {
            let sign = SIGNS.chars().nth(quotations.len()).ok_or(SAY_A_STEP)?;
            let inner = found.iter().skip(1).flatten().next();
            quotations.push(inner.map_or("", |inner| inner.as_str()).to_owned());
            outline += &format!("{} {sign} ", &rest[..found.get_match().start()]);
            rest = &rest[found.get_match().end()..];
        }
        Ok(Self {
            outline: squeeze(&(outline + rest)),
            quotations,
        })
    }

    /// Text with its quotations back in place, between these marks.
    fn restored(&self, text: &str, mark: &str) -> String {
        let letter = |c: char| match quotation_number(c).and_then(|n| self.quotations.get(n)) {
            Some(quotation) => format!("{mark}{quotation}{mark}"),
            None => c.to_string(),
        };
        text.chars().map(letter).collect()
    }
}

impl Parts<'_> {
    fn get(&self, name: &str) -> &str {
        self.parts.name(name).map_or("", |part| part.as_str())
    }

    fn on(&self, deed: Deed) -> Reading {
        let phrase = self.sentence.restored(self.get("it"), "\"");
        let is_address = ["http://", "https://", "www."]
            .iter()
            .any(|start| phrase.starts_with(start));
        match is_address && matches!(deed, Deed::Click | Deed::Open) {
            true => Err("Open an address with browser_open."),
            false => Ok(Some(Instruction::On(phrase, deed))),
        }
    }

    /// The text to enter. Without quotes, it must not be readable as more of the instruction.
    fn value(&self, joints: &str) -> Result<String, &'static str> {
        static NEXT_STEP: LazyLock<Regex> = LazyLock::new(|| {
            compiled(
                r"(?i)\bthen\b|(?:\band|[,;]) (?:click|press|hit|tap|type|enter|fill|set|select|choose|check|open|submit)\b",
            )
        });
        let value = self.get("value");
        let is_quoted = value.contains(|c| quotation_number(c).is_some());
        if NEXT_STEP.is_match(value) || (is_quoted && value.chars().count() > 1) {
            return Err(ONE_STEP);
        }
        let mut words = value.split(' ').chain(self.get("it").split(' '));
        if !is_quoted && words.any(|word| listed(joints, &word.to_lowercase())) {
            return Err(USE_QUOTES);
        }
        Ok(self.sentence.restored(value, ""))
    }

    fn typing(&self, joints: &str) -> Result<Deed, &'static str> {
        let submit = !self.get("submit").is_empty();
        Ok(Deed::Type {
            text: self.value(joints)?,
            submit,
        })
    }

    fn setting(&self, joints: &str) -> Reading {
        match self.typing(joints)? {
            Deed::Type {
                text,
                submit: false,
            } => self.on(Deed::Set(text)),
            typing => self.on(typing),
        }
    }

    fn search(&self) -> Reading {
        let text = self.value("")?;
        Ok(Some(Instruction::On(
            "search".to_owned(),
            Deed::Type { text, submit: true },
        )))
    }

    /// "Press Home" may mean a link, so such a key must be called one.
    fn key(&self) -> Reading {
        let name = self.sentence.restored(self.get("key"), "").to_lowercase();
        let name = name.trim_end_matches('.');
        let is_key = !self.get("called").is_empty()
            || name.contains('+')
            || listed(PLAIN_KEYS, &name.replace(' ', ""));
        let part = |part: &str| {
            let part = part.replace(' ', "");
            let known = KEY_NAMES.iter().find(|(said, _)| listed(said, &part));
            known.map_or(part, |(_, key)| (*key).to_owned())
        };
        let chord: Vec<String> = name.split('+').map(part).collect();
        let chord = Chord::try_from(chord.join("+")).ok().filter(|_| is_key);
        Ok(chord.map(Instruction::Press))
    }
}

fn quotation_number(sign: char) -> Option<usize> {
    SIGNS.chars().position(|known| known == sign)
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// The sentences that are understood. The first form that reads a sentence decides.
static FORMS: LazyLock<Vec<(Regex, Reader)>> = LazyLock::new(|| {
    use Instruction::{Scroll, Travel};
    let forms: [(&str, Reader); 24] = [
        (
            r"(?:go|navigate) back(?: a page| one page| to the previous page)?\.?",
            |_| Ok(Some(Travel(-1))),
        ),
        (r"(?:go|navigate) forwards?\.?", |_| Ok(Some(Travel(1)))),
        (
            r"reload(?: (?:the |this )?page)?\.?|refresh (?:the |this )?page\.?",
            |_| Ok(Some(Travel(0))),
        ),
        (r"scroll(?: the page)?(?: down)?\.?", |_| {
            Ok(Some(Scroll(Direction::Down)))
        }),
        (r"scroll(?: the page)? up\.?", |_| {
            Ok(Some(Scroll(Direction::Up)))
        }),
        (
            r"scroll(?: up| back)? to (?:the )?top(?: of the page)?\.?",
            |_| Ok(Some(Scroll(Direction::Top))),
        ),
        (
            r"scroll(?: down)? to (?:the )?(?:bottom|end)(?: of the page)?\.?",
            |_| Ok(Some(Scroll(Direction::Bottom))),
        ),
        (r"scroll(?: up| down)? to IT", |p| p.on(Deed::Reveal)),
        (
            r"(?:press|hit) (?:the )?(?<key>.+?)(?<called> key\.?)?",
            |p| p.key(),
        ),
        (r"double[ -]?click(?: on)? IT", |p| p.on(Deed::DoubleClick)),
        (r"right[ -]?click(?: on)? IT", |p| p.on(Deed::RightClick)),
        (r"(?:hover(?: over| on)?|mouse over|point at) IT", |p| {
            p.on(Deed::Hover)
        }),
        (
            r"(?:(?:click|tap|press)(?: on)?|hit|push|expand|switch to) IT",
            |p| p.on(Deed::Click),
        ),
        (r"(?:open|follow|visit|(?:go|navigate) to) IT", |p| {
            p.on(Deed::Open)
        }),
        (
            r"(?:type|enter|write|put|input)(?: in)? VALUE into ITSUBMIT",
            |p| p.on(p.typing("into")?),
        ),
        (
            r"(?:type|enter|write|put|input)(?: in)? VALUE (?:in|as) ITSUBMIT",
            |p| p.on(p.typing("in as")?),
        ),
        (r"fill(?: in| out)? IT with VALUESUBMIT", |p| {
            p.setting("with")
        }),
        (r"(?:set|change) IT to VALUESUBMIT", |p| p.setting("to")),
        (
            r"search(?: for)? VALUE(?: (?:in|using|with) the search (?:box|field|bar))?SUBMIT",
            |p| p.search(),
        ),
        (r"(?:clear|empty) IT", |p| {
            p.on(Deed::Type {
                text: String::new(),
                submit: false,
            })
        }),
        (r"(?:select|choose|pick) VALUE (?:from|in|as|for) IT", |p| {
            p.on(Deed::Choose(p.value("from in as for")?))
        }),
        (r"(?:select|choose|pick) IT", |p| p.on(Deed::Pick)),
        (
            r"(?:(?<off>uncheck|untick|deselect|disable|(?:turn|switch) off)|check|tick|enable|(?:turn|switch) on) IT",
            |p| p.on(Deed::Tick(p.get("off").is_empty())),
        ),
        (r"IT", |p| p.on(Deed::Named)),
    ];
    let form = |(form, read): (&str, Reader)| {
        let form = form
            .replace("SUBMIT", SUBMIT)
            .replace("IT", "(?<it>.+?)")
            .replace("VALUE", "(?<value>.+?)");
        (compiled(&format!("(?i)^(?:please,? )?(?:{form})$")), read)
    };
    forms.into_iter().map(form).collect()
});

const SUBMIT: &str =
    r"(?<submit>,? (?:and then|and|then) (?:submit(?: it)?|(?:press|hit) (?:enter|return))\.?)?";
/// Each stands for one quotation. Unicode keeps them for use inside a program.
const SIGNS: &str = "\u{fdd0}\u{fdd1}\u{fdd2}\u{fdd3}";
const PLAIN_KEYS: &str = "enter return tab escape esc space spacebar backspace pageup pagedown \
    arrowup arrowdown arrowleft arrowright uparrow downarrow leftarrow rightarrow";
const KEY_NAMES: [(&str, &str); 11] = [
    ("return", "Enter"),
    ("esc", "Escape"),
    ("spacebar", "Space"),
    ("up uparrow", "ArrowUp"),
    ("down downarrow", "ArrowDown"),
    ("left leftarrow", "ArrowLeft"),
    ("right rightarrow", "ArrowRight"),
    ("ctrl control", "Control"),
    ("cmd command meta", "Meta"),
    ("alt option", "Alt"),
    ("shift", "Shift"),
];
const SAY_A_STEP: &str = "Say one step, such as: click Save, or type \"text\" into Title.";
const ONE_STEP: &str = "Give one step at a time, with all of its text in one pair of quotes. browser_batch does several.";
const USE_QUOTES: &str =
    "Put the text or the option in quotes, as in: type \"made in Delft\" into Title.";
