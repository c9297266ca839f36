//! `wma review`

use std::io::{self, IsTerminal, Write};

use super::actions::AllowAction;
use super::local::AllowLocal;
use super::new_site::{Compiled, Product};
use super::{Context, Error, Outcome, output};
use crate::review::{Editor, terminal};
use crate::store::Site;
use crate::text::wording::count;

#[derive(clap::Args, Default)]
pub struct Args {
    /// A site's id, or the path of its spec
    site: String,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let site = context.home.site(&args.site)?;
    if !has_terminal(context) {
        let id = site.handle();
        return Err(Error::usage(
            "`wma review` needs a terminal for its input and output, and has no JSON form.",
            format!(
                "Run it in one, or use `wma ui`. In a script, use `wma tools {id}`, `wma enable`, \
                 `wma disable` and `wma rename`."
            ),
        ));
    }
    review(context, site, &args).await
}

/// Asks a person who is there whether to review the site that was just compiled.
pub async fn offer(context: &Context, compiled: Compiled) -> Outcome {
    let (Product::Site(site), true) = (compiled.product, has_terminal(context)) else {
        return Ok(());
    };
    output::line("");
    let agrees = terminal::agrees(|| {
        let _ = write!(io::stdout(), "Review the tools now? [Y/n] ");
        let _ = io::stdout().flush();
    });
    output::line("");
    match agrees {
        Ok(true) => review(context, *site, &Args::default()).await,
        // The capture has succeeded, whatever becomes of the question.
        Ok(false) | Err(_) => Ok(()),
    }
}

async fn review(context: &Context, site: Site, args: &Args) -> Outcome {
    let runtime = args.local.runtime(context, &site).await?;
    let runtime = runtime.allowing(args.actions.allowed());
    let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let ending = terminal::run(Editor::new(site), &runtime, has_colour).await;
    let terminal::Ending { editor, has_saved } = ending.map_err(|error| {
        let message = format!("The terminal failed: {error}.");
        Error::new("io", message, "Try another terminal, or `wma ui`.")
    })?;
    if has_saved {
        output::line(format!("Saved {}", editor.site().path.display()));
    }
    if editor.is_dirty() {
        let edits = count(editor.edits().len(), "unsaved edit");
        output::line(format!("Discarded {edits}."));
    }
    Ok(())
}

fn has_terminal(context: &Context) -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    !context.json && !is_dumb && io::stdin().is_terminal() && output::is_terminal()
}
