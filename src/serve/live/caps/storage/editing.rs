//! Setting and removing the cookies and items of the current page's origin.

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::Area;
use super::holdings::{Holdings, Lock, left_alone};
use crate::browser::live::Items;
use crate::outcome::failure::{Code, Failure};
use crate::secrets::Cookie;
use crate::serve::live::caps::network::check_plain;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::quoted;
use crate::text::wording::count;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    area: Area,
    name: String,
    value: String,
    path: Option<String>,
    max_age: Option<u32>,
    #[serde(default)]
    http_only: bool,
    same_site: Option<String>,
}

pub async fn set(driver: &mut Driver, setting: &Setting) -> Result<String, Failure> {
    let (holdings, lock) = (Holdings::of_page(driver).await?, Lock::of(driver));
    let Setting {
        area, name, value, ..
    } = setting;
    if !driver.settings.allows_evaluate {
        check_plain(name)?;
        check_plain(&match area {
            Area::Cookies => percent_decode_str(value).decode_utf8_lossy(),
            _ => value.into(),
        })?;
    }
    match area {
        Area::IndexedDb => return Err(only_listed()),
        Area::Cookies => {
            let cookie = setting.cookie_for(&holdings);
            let namesakes = holdings.cookies.iter().filter(|old| old.name == *name);
            if namesakes.chain([&cookie]).any(|one| lock.holds_cookie(one)) {
                return Err(locked(name));
            }
            set_cookie(driver, cookie).await?;
        }
        Area::Local | Area::Session => {
            let mut values = holdings.items(*area).get(name).into_iter().chain([value]);
            if values.any(|value| lock.holds_item(name, value)) {
                return Err(locked(name));
            }
            let items = Items::from([(name.clone(), Some(value.clone()))]);
            store(driver, &holdings, *area, items).await?;
        }
    }
    Ok(format!("Set {} for {}.", quoted(name), holdings.origin))
}

/// Removes the entries of one name or of any, from one area or from all.
pub async fn remove(
    driver: &Driver,
    only: Option<Area>,
    name: Option<&String>,
) -> Result<String, Failure> {
    if only == Some(Area::IndexedDb) {
        return Err(only_listed());
    }
    let (holdings, lock) = (Holdings::of_page(driver).await?, Lock::of(driver));
    let is_meant = |area, own: &String| {
        only.is_none_or(|only| only == area) && name.is_none_or(|name| name == own)
    };
    let (mut cookies, mut items, mut held) = (0, 0, 0);
    for cookie in holdings
        .cookies
        .iter()
        .filter(|one| is_meant(Area::Cookies, &one.name))
    {
        if lock.holds_cookie(cookie) {
            held += 1;
        } else {
            driver.tab().delete_cookie(cookie).await?;
            cookies += 1;
        }
    }
    for area in [Area::Local, Area::Session] {
        let meant = holdings
            .items(area)
            .iter()
            .filter(|(key, _)| is_meant(area, key));
        let (kept, gone): (Vec<_>, Vec<_>) = meant.partition(|(k, v)| lock.holds_item(k, v));
        (items, held) = (items + gone.len(), held + kept.len());
        let gone = gone.into_iter().map(|(key, _)| (key.clone(), None));
        store(driver, &holdings, area, gone.collect()).await?;
    }
    match name.filter(|_| cookies + items == 0) {
        Some(name) if held > 0 => Err(locked(name)),
        Some(name) => Err(invalid(
            format!("{} has no {} in that area.", holdings.origin, quoted(name)),
            "browser_storage lists what it has.",
        )),
        None => Ok(format!(
            "Removed {} and {} of {}.{}",
            count(cookies, "cookie"),
            count(items, "item"),
            holdings.origin,
            left_alone(held)
        )),
    }
}

impl Setting {
    /// It is for the page's host alone.
    fn cookie_for(&self, holdings: &Holdings) -> Cookie {
        Cookie {
            name: self.name.clone(),
            value: self.value.clone(),
            domain: holdings.url.host_str().unwrap_or_default().to_owned(),
            path: self.path.clone().unwrap_or_else(|| "/".to_owned()),
            expires: self
                .max_age
                .map(|age| crate::egress::now() + f64::from(age)),
            http_only: self.http_only,
            secure: holdings.url.scheme() == "https",
            same_site: self.same_site.clone(),
            origins: Default::default(),
        }
    }
}

/// The browser drops some cookies without a word, so it is read back.
async fn set_cookie(driver: &mut Driver, cookie: Cookie) -> Result<(), Failure> {
    let is_taken = driver.tab().page.set_cookie(&cookie).await.is_ok();
    let is_it = |kept: &Cookie| kept.is_same(&cookie) && kept.value == cookie.value;
    if !is_taken || !driver.tab().cookies().await?.iter().any(is_it) {
        return Err(invalid(
            "The browser did not take that cookie.",
            "Keep it under 4,096 bytes, with no ; or line break. sameSite=None needs an https page.",
        ));
    }
    driver.given_cookies.insert(cookie.value);
    Ok(())
}

async fn store(driver: &Driver, at: &Holdings, area: Area, items: Items) -> Result<(), Failure> {
    let (local, session) = match area {
        Area::Session => (Items::new(), items),
        _ => (items, Items::new()),
    };
    driver.tab().store(&at.origin, &local, &session).await
}

fn locked(name: &str) -> Failure {
    Failure::new(
        Code::Refused,
        format!(
            "{} may be a credential, and a saved session is in use.",
            quoted(name)
        ),
        "Only the user changes those, with `wma login` and `wma logout`.",
    )
}

fn only_listed() -> Failure {
    invalid(
        "IndexedDB can only be listed.",
        "Use the area cookies, local or session.",
    )
}
