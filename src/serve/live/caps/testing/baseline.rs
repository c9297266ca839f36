//! Keeping screenshots by name, and comparing the page with them.

use serde::Deserialize;
use tokio::task::block_in_place;

use super::difference::{Difference, Image};
use crate::browser::live::Selector;
use crate::outcome::failure::{Code, Failure};
use crate::serve::live::driver::Driver;
use crate::serve::live::unstored;
use crate::store::BaselineName;
use crate::text::wording::count;

/// Which baseline, and what it is a picture of.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shot {
    name: BaselineName,
    target: Option<Selector>,
    #[serde(default)]
    full_page: bool,
    #[serde(default)]
    mask: Vec<Selector>,
}

pub async fn save(driver: &Driver, shot: &Shot) -> Result<String, Failure> {
    let (home, name) = (&driver.settings.home, shot.name.as_str());
    let known = home.baselines().map_err(unstored)?;
    let is_known = known.iter().any(|known| known == name);
    if !is_known && known.len() >= MOST_BASELINES {
        let message = format!("There are {MOST_BASELINES} baselines, and no more are kept.");
        return Err(Failure::new(Code::Refused, message, "Remove one first."));
    }
    let png = shot.take(driver).await?;
    let path = block_in_place(|| home.save_baseline(&shot.name, &png)).map_err(unstored)?;
    let verb = if is_known { "Replaced" } else { "Saved" };
    let path = serde_json::json!(path.to_string_lossy());
    Ok(format!(
        "{verb} the baseline {name}: path={path} size={}",
        png.len()
    ))
}

pub fn list(driver: &Driver) -> Result<Vec<String>, Failure> {
    let names = driver.settings.home.baselines().map_err(unstored)?;
    Ok([vec![count(names.len(), "baseline")], names].concat())
}

pub fn remove(driver: &Driver, name: &BaselineName) -> Result<String, Failure> {
    match driver
        .settings
        .home
        .remove_baseline(name)
        .map_err(unstored)?
    {
        true => Ok(format!("Removed the baseline {}.", name.as_str())),
        false => Err(missing(name)),
    }
}

/// `tolerance` is in percent of the pixels.
pub async fn compare(driver: &Driver, shot: &Shot, tolerance: f64) -> Result<String, Failure> {
    let name = shot.name.as_str();
    let kept = driver
        .settings
        .home
        .baseline(&shot.name)
        .map_err(unstored)?;
    let kept = kept.ok_or_else(|| missing(&shot.name))?;
    let png = shot.take(driver).await?;
    let unreadable = |what: &str| {
        let message = format!("{what} is not a PNG of a size that can be compared.");
        Failure::new(
            Code::TooLarge,
            message,
            "Save the baseline again, of a smaller part.",
        )
    };
    let (old, new) = block_in_place(|| (Image::decode(&kept), Image::decode(&png)));
    let old = old.ok_or_else(|| unreadable("The baseline"))?;
    let new = new.ok_or_else(|| unreadable("The screenshot"))?;
    let differs = |how: String| {
        Failure::new(
            Code::AssertionFailed,
            format!("The screenshot differs from the baseline {name}: {how}"),
            "If the change is meant, save the baseline again with browser_baseline.",
        )
    };
    if (old.width, old.height) != (new.width, new.height) {
        return Err(differs(format!(
            "it is {} by {}, and was {} by {}. Is it of the same target, and the same fullPage? It is at {}",
            new.width,
            new.height,
            old.width,
            old.height,
            driver.keep_output(&png, "png")?
        )));
    }
    let Some(difference) = block_in_place(|| Difference::between(&old, &new)) else {
        return Ok(format!(
            "Passed: the screenshot matches the baseline {name}."
        ));
    };
    let [left, top, right, bottom] = difference.region;
    let how = format!(
        "{} ({:.3}%) changed, between {left},{top} and {right},{bottom}.",
        count(difference.pixels, "pixel"),
        difference.percent
    );
    if difference.percent <= tolerance {
        return Ok(format!("Passed, within the tolerance: {how}"));
    }
    let marked = block_in_place(|| difference.picture.encode());
    Err(differs(format!(
        "{how} They are red in {}",
        driver.keep_output(&marked, "png")?
    )))
}

impl Shot {
    async fn take(&self, driver: &Driver) -> Result<Vec<u8>, Failure> {
        let of = driver.optional(self.target.as_ref()).await?;
        let mut masks = Vec::new();
        for target in &self.mask {
            masks.push(driver.tab().wait_for(target, false).await?);
        }
        driver
            .tab()
            .still(of.as_ref(), self.full_page, &masks)
            .await
    }
}

fn missing(name: &BaselineName) -> Failure {
    Failure::new(
        Code::NotFound,
        format!("There is no baseline {}.", name.as_str()),
        "browser_baseline saves one, and lists them.",
    )
}

const MOST_BASELINES: usize = 500;
