//! The specs in `specs/`, for services with a documented API, and the URLs that lead to them.

mod address;

use std::sync::LazyLock;

use url::Url;

pub use address::Address;

use crate::spec::{Documentation, Spec, Tool, Via};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adapter {
    Npm,
    Pypi,
    StackOverflow,
}

impl Adapter {
    /// The adapter whose service has its website at this URL.
    pub fn of_website(url: &Url) -> Option<Self> {
        let host = url.domain()?.trim_end_matches('.');
        match host.strip_prefix("www.").unwrap_or(host) {
            "npmjs.com" => Some(Self::Npm),
            "stackoverflow.com" => Some(Self::StackOverflow),
            _ => None,
        }
    }

    /// The adapter that a tool says it came from.
    pub fn of_tool(tool: &Tool) -> Option<Self> {
        match tool.documentation? {
            Documentation::Npm => Some(Self::Npm),
            Documentation::Pypi => Some(Self::Pypi),
            Documentation::Stackoverflow => Some(Self::StackOverflow),
            Documentation::Openapi => None,
        }
    }

    /// As `--adapter` spells it.
    pub fn name(self) -> &'static str {
        &self.built_in().id
    }

    /// Where the API is, for a service that there is only one of.
    pub fn own_base(self) -> Option<Url> {
        (self == Self::StackOverflow).then(|| self.built_in().entry.clone())
    }

    /// The spec for the API at an address. The values that the address names are its first examples.
    pub fn spec(self, id: &str, address: &Address) -> Spec {
        let (mut spec, base) = (self.built_in().clone(), &address.base);
        for tool in &mut spec.tools {
            tool.request.path = base.path().trim_end_matches('/').to_owned() + self.route(tool);
            tool.request.origin = base.origin().ascii_serialization();
            for (name, value) in &address.examples {
                if let Some(param) = tool.params.get_mut(name) {
                    param.examples.retain(|example| example != value);
                    param.examples.insert(0, value.clone());
                }
            }
        }
        (spec.id, spec.entry) = (id.to_owned(), base.clone());
        spec
    }

    fn built_in(self) -> &'static Spec {
        &SPECS[self as usize]
    }

    /// The path of a built-in tool, below the API's base.
    fn route(self, tool: &Tool) -> &str {
        &tool.request.path[self.built_in().entry.path().len() - 1..]
    }
}

/// Whether a tool asks for one of an adapter's own routes. A spec's word is not enough for that.
pub fn is_api_call(tool: &Tool) -> bool {
    let request = &tool.request;
    let is_own = |adapter: Adapter| {
        let tools = adapter.built_in().tools.iter();
        let mut bases = tools.filter_map(|own| request.path.strip_suffix(adapter.route(own)));
        bases.any(|base| !base.contains("{{"))
    };
    request.method == "GET" && tool.via == Via::Http && Adapter::of_tool(tool).is_some_and(is_own)
}

/// In the order of [`Adapter`].
static SPECS: LazyLock<[Spec; 3]> = LazyLock::new(|| {
    let files: [&[u8]; 3] = [
        include_bytes!("../../specs/npm.wma.json"),
        include_bytes!("../../specs/pypi.wma.json"),
        include_bytes!("../../specs/stackoverflow.wma.json"),
    ];
    files.map(|file| Spec::parse(file).expect("the built-in specs are valid"))
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_moves_to_any_base_and_only_its_own_routes_are_api_calls() {
        let base: Url = "http://packages.test:8081/repo/all/".parse().unwrap();
        for (adapter, path) in [
            (Adapter::Npm, "/repo/all/-/v1/search"),
            (Adapter::Pypi, "/repo/all/pypi/{{name}}/{{version}}/json"),
            (Adapter::StackOverflow, "/repo/all/search/advanced"),
        ] {
            let mut spec = adapter.spec("own", &Address::at(&base));
            spec.validate().unwrap();
            assert_eq!(spec.tools[0].request.path, path);
            for tool in &mut spec.tools {
                assert_eq!(tool.request.origin, "http://packages.test:8081");
                assert_eq!(Adapter::of_tool(tool), Some(adapter));
                assert!(is_api_call(tool));
                tool.request.path += "/private";
                assert!(!is_api_call(tool));
            }
        }
    }

    #[test]
    fn a_website_is_known_by_its_whole_host() {
        for (url, adapter) in [
            ("https://www.npmjs.com/package/x", Some(Adapter::Npm)),
            ("https://stackoverflow.com./", Some(Adapter::StackOverflow)),
            ("https://stackoverflow.com.example.org/", None),
            ("https://meta.stackoverflow.com/", None),
            ("https://example.org/stackoverflow.com", None),
        ] {
            assert_eq!(Adapter::of_website(&url.parse().unwrap()), adapter, "{url}");
        }
    }
}
