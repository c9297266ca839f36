//! The score table. The lead with the highest score is followed next.

use crate::recording::survey::Region;

/// What a link or a control is taken to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A link to a record of a page's main list.
    Record,
    /// A row that has no link, and may open its record when clicked.
    Row,
    /// A link to a record from a side list, from prose, or from a row's other columns.
    Related,
    /// A link to another part of the site.
    Section,
    /// An item of an app's menu that is no link.
    MenuItem,
    /// A link to a part of the record on show, such as its history.
    Part,
    NextLink,
    /// A link that narrows or sorts the list on show.
    FilterLink,
    /// A link to a form that makes or changes something.
    FormPage,
    /// A page's own search box.
    Search,
    SiteSearch,
    /// A text field with no sign of what it is for.
    Field,
    /// A button that shows a search box.
    Reveal,
    Suggestion,
    /// The button of a GET form that came filled in.
    Submit,
    Select,
    /// A button that filters, or opens a menu of filters.
    Filter,
    /// An item of such a menu.
    Choice,
    /// The button that puts a choice into effect.
    Apply,
    /// A button for the next page, or for more rows.
    Pager,
    Scroll,
    Tab,
    /// A button that shows more of a record.
    View,
    /// A button beside a list, with no sign of what it is for.
    Button,
}

impl Role {
    /// The points for the first, second and third lead of one kind. There is no fourth.
    pub fn points(self) -> &'static [i32] {
        match self {
            Self::Apply => &[90, 90],
            Self::Reveal => &[48],
            Self::Search => &[62, 70],
            Self::Record | Self::Row => &[60, 46, 26],
            Self::Pager => &[58, 46],
            Self::SiteSearch => &[56, 70],
            Self::Filter => &[57],
            Self::Choice => &[54, 45],
            Self::NextLink => &[52, 18],
            Self::Section => &[52],
            Self::Submit | Self::MenuItem => &[46],
            Self::Tab => &[44, 22],
            Self::View => &[42, 22],
            Self::Suggestion => &[42],
            Self::Part => &[40, 20],
            Self::Related => &[40, 28],
            Self::FilterLink => &[38, 28],
            Self::Select => &[36, 32],
            Self::Field => &[32, 36],
            Self::Scroll => &[32, 32],
            Self::Button => &[26, 20],
            Self::FormPage => &[16],
        }
    }

    /// Whether it shows the same list or record in another way.
    pub fn stays(self) -> bool {
        use Role::{FormPage, MenuItem, Part, Record, Related, Row, Section, Suggestion};
        !matches!(
            self,
            Record | Row | Related | Section | MenuItem | Part | FormPage | Suggestion
        )
    }

    /// Whether it can only teach something of a list.
    pub fn needs_a_list(self) -> bool {
        use Role::{Button, Choice, Field, Filter, FilterLink, Pager, Row, Scroll, Select};
        matches!(
            self,
            Row | Field | Select | Filter | FilterLink | Choice | Pager | Scroll | Button
        )
    }

    /// Whether many that look like it only change what is on screen.
    pub fn may_be_idle(self) -> bool {
        matches!(
            self,
            Self::Row
                | Self::MenuItem
                | Self::Field
                | Self::Filter
                | Self::Tab
                | Self::View
                | Self::Button
        )
    }

    /// The percentage of a page's bonus for relevance that its leads get.
    pub fn inherits(self) -> i32 {
        match self {
            Self::Section | Self::MenuItem | Self::Related | Self::FormPage | Self::Button => 25,
            Self::Part | Self::SiteSearch | Self::Reveal | Self::Field => 50,
            _ => 100,
        }
    }
}

pub fn region(region: Region) -> i32 {
    match region {
        Region::Main | Region::Bar => 0,
        Region::Nav => -2,
        Region::Footer => -24,
    }
}

/// Relevance: the link's label or address has a word of the goal.
pub const GOAL: i32 = 22;
/// Relevance: the page that the user named.
pub const ENTRY: i32 = 18;
/// The address is below the entry's.
pub const SUBTREE: i32 = 6;
/// A filter by status, tag or the like.
pub const COMMON_FILTER: i32 = 6;
/// A link or control that only sorts, or sets the page size.
pub const ORDERING: i32 = -14;
/// A filter link whose value is "all" or the like.
pub const NO_FILTER: i32 = -10;
/// A link in a closed menu.
pub const HIDDEN: i32 = -4;
/// Account, settings, help, legal and language pages, unless the goal names them.
pub const CHORE: i32 = -40;
/// A page's search box, when the page has no list.
pub const NO_LIST: i32 = -14;
/// A search, while no long list has yet supplied words for it. Twice, once it has found nothing.
pub const NO_WORDS: i32 = -24;
/// For each link between the entry and the lead's page.
pub const DEPTH: i32 = -4;
/// For each other kind of lead already followed from the same menu or list.
pub const SAME_GROUP: i32 = -2;
/// For each control of the same name already used on another kind of page.
pub const SAME_NAME: i32 = -7;
/// For each other kind of link already followed for the same word of the goal.
pub const SAME_GOAL_WORD: i32 = -6;
/// For each submenu already opened from a control's own menu.
pub const SAME_MENU: i32 = -3;
/// For each submenu already opened from a submenu, whose items are data and alike.
pub const SAME_SUBMENU: i32 = -14;
/// For each control past the third already used on a kind of page that the goal does not name.
pub const SAME_PAGE: i32 = -3;
/// The page must first be brought back to where it offered the lead.
pub const RETURN: i32 = -8;
/// For each control of its role, in a row, that asked the site for nothing new.
pub const IDLE: i32 = -6;
/// It may close a gap.
pub const GAP: i32 = 30;
/// Once no lead scores this much, the gaps are listed.
pub const SURE: i32 = 40;
/// No lead is followed that scores less.
pub const FLOOR: i32 = 20;
