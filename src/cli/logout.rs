//! `wma logout`

use serde_json::json;

use super::{Context, Error, Outcome, output, typed_url};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// A site's id or spec, or the URL that was given to `wma login`
    #[arg(value_name = "SITE|URL")]
    site: String,
}

pub fn run(context: &Context, args: &Args) -> Outcome {
    let (origin, removed) = delete_session(context, &args.site)?;
    let name = origin.as_ref().unwrap_or(&args.site);
    match removed {
        _ if context.json => output::json(&json!({"origin": origin, "removed": removed})),
        true => output::line(format!(
            "Deleted the session for {name}. The site itself was not told."
        )),
        false => output::line(format!("There is no session for {name}.")),
    }
    Ok(())
}

/// The origin of a site's or a URL's session, and whether there was one to delete.
pub fn delete_session(context: &Context, name: &str) -> Result<(Option<String>, bool), Error> {
    let file = match context.home.site(name) {
        Ok(site) => context.home.session_of(&site),
        Err(store::Error::UnknownSite { .. }) if typed_url::looks_like_url(name) => {
            Some(context.home.session_for(&typed_url::parse(name)?))
        }
        Err(error) => return Err(error.into()),
    };
    let removed = file.as_ref().map_or(Ok(false), |file| file.remove())?;
    Ok((file.map(|file| file.origin), removed))
}
