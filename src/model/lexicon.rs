//! The words by which links, controls and addresses hint at what they are for. A word only
//! chooses what to try first: what the site then does decides.

use crate::extract::next::NEXT_WORDS;

use crate::text::words::{listed, says, words};

/// Whether a label is that of a link or button for the next page.
pub fn means_next(label: &str) -> bool {
    let parts = words(label);
    let more = says(label, "more mehr plus más meer") && says(label, MORE_VERBS);
    let short = parts.len() <= 4 && (says(label, NEXT_WORDS) || more);
    short || listed("› > → » >> ❯ ⟩", label.trim())
}

pub fn is_chore(text: &str) -> bool {
    says(text, CHORES)
        || words(text)
            .iter()
            .any(|word| listed(CHORES, &super::grammar::singular(word)))
}

pub const SEARCH: &str = "search searchbox searchbar searchform qsearch find query lookup keyword \
    keywords suche suchen suchbegriff recherche rechercher chercher buscar búsqueda busca buscador \
    pesquisar pesquisa cerca ricerca zoek zoeken szukaj wyszukaj sök søg søk haku hledat поиск \
    найти искать пошук 検索 搜索 搜尋 查询 검색";
pub const SEARCH_KEYS: &str = "q s qs kw term terms";
pub const FILTER: &str = "filter filters facet facets refine filtern filtre filtres filtrer filtro \
    filtros filtrar filtra filtri filtr filtruj фильтр фильтры 絞り込 フィルタ 筛选 篩選 필터";
pub const COMMON_FILTERS: &str =
    "status statuses state states tag tags label labels category categories type kind";
pub const ORDERING: &str = "sort sorting order orderby ordering dir direction desc asc limit size \
    per perpage rows theme facet";
pub const VIEW: &str = "view show details detail preview inspect ansehen anzeigen voir afficher \
    détails ver detalles detalhes dettagli подробнее 詳細 详情";
pub const APPLY: &str = "apply go ok done anwenden appliquer aplicar applica применить 適用 应用";
/// Items of a filter menu that take a filter away, or ask for more than a click.
pub const NO_CHOICE: &str = "all any none clear reset cancel close back custom loading \
    show hide alle anzeigen ausblenden zurück tous retour todos";
/// Values of a query that turn a filter off.
pub const NO_VALUE: &str = "all any none 0 -1 * false";
/// The first word of a link to a form, or the last of its address.
pub const FORM_PAGES: &str = "new create add edit compose upload import fork neu nouveau nuevo";
/// What is about the account or the software, in the singular.
pub const CHORES: &str = "login signin signup register password account profile setting preference \
    help about contact privacy term legal license cookie imprint impressum datenschutz language \
    lang locale theme swagger session config configuration auth anmelden konto compte cuenta \
    hilfe einstellungen aide ayuda ログイン 登录 ヘルプ 帮助";
pub const FILE_ENDINGS: &str = "json jsonl csv tsv xml rss atom ics txt pdf zip gz tgz bz2 xz tar \
    7z bundle doc docx xls xlsx ppt pptx odt epub db sqlite exe dmg deb rpm whl jar iso apk patch diff";
/// In an address, these ask for a page in another form.
pub const FILE_WORDS: &str = "rss atom feed download export raw print json csv xml pdf txt tab tsv";
/// Words of a goal that say nothing of where to look.
pub const GOAL_FILLER: &str = "the this that these those and for with from its their our your all \
    any about into can want search find read browse look list get show view see file add edit \
    create open use site website instance app application";
/// Path segments after which the rest of a path names a folder or a file.
pub const TREES: &str = "tree blob src plain raw";
/// Path segments after which the next one names a group of records.
pub const GROUPS: &str = "tag tags category categories author authors topic topics label labels \
    collection collections brand brands genre genres forum";
pub const PAGE_ENDINGS: &str = "json html htm xml php aspx jsp";
/// Words of an address that say nothing of what it is about.
pub const FILLER: &str = "api rest ajax json graphql gql data index indexes search find query queries \
    root get fetch load list all view show detail details change php html cgi bin app web www \
    public action by for or of the rpc exe lib next main default explore browse admin filter paginate \
    odata trpc catalog catalogue shop store suche recherche buscar special spezial";
/// After a noun, these only say that there are several.
pub const COLLECTIONS: &str = "records results feed entries page";
/// The members in which an answer keeps rows of any kind.
pub const LIST_NAMES: &str =
    "results hits items data rows edges nodes records entries objects docs item entry";
/// The last key of a filter that only says how it compares.
pub const OPERATORS: &str = "values path eq in any all contains equals like ilike";
pub const PARTIAL_MATCHES: &str = "like ilike contains icontains";

const MORE_VERBS: &str = "load show see view results items laden anzeigen voir charger ver cargar";
