//! Device, place, permissions, time zone, locale and colour scheme.

mod devices;

use serde::Deserialize;

use super::Offer;
use crate::browser::live::{Overrides, Place};
use crate::outcome::failure::Failure;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use devices::DEVICES;

pub const OFFER: Offer = Offer {
    tools: &[Entry {
        name: "browser_emulate",
        actions: "set reset",
        arguments: "device landscape latitude longitude accuracy timezone locale colorScheme grant deny",
        only_reads: false,
        description: "set: changes what it is given, in all tabs and frames, and returns all that is emulated. Reload a page that chose its layout or language as it loaded. A page with no mobile layout is zoomed out on a phone, so its window measures more. reset: ends all of it, and any resize.",
    }],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Operation {
    Set(Box<Wish>),
    Reset,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wish {
    device: Option<String>,
    landscape: Option<bool>,
    latitude: Option<f64>,
    longitude: Option<f64>,
    accuracy: Option<f64>,
    timezone: Option<String>,
    locale: Option<String>,
    color_scheme: Option<String>,
    grant: Vec<String>,
    deny: Vec<String>,
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    _turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    let now = driver.browser.overrides();
    let mut wanted = match operation {
        Operation::Set(wish) => wish.applied_to(now)?,
        Operation::Reset => Overrides {
            is_offline: now.is_offline,
            throttle: now.throttle,
            skips_cache: now.skips_cache,
            ..Overrides::default()
        },
    };
    // The browser takes an unknown zone without a word, while another is in effect.
    if let Some(name) = &wanted.time_zone {
        let unknown = || {
            invalid(
                format!("There is no time zone {name}."),
                "Give one such as Europe/Lisbon.",
            )
        };
        wanted.time_zone = Some(driver.tab().time_zone(name).await?.ok_or_else(unknown)?);
    }
    let lines = lines(&wanted);
    driver.browser.set_overrides(wanted).await?;
    Ok(lines)
}

impl Wish {
    fn applied_to(&self, mut overrides: Overrides) -> Result<Overrides, Failure> {
        let named = DEVICES
            .into_iter()
            .find(|one| Some(one.name) == self.device.as_deref());
        overrides.device = named.or(overrides.device);
        if let Some(is_landscape) = self.landscape {
            let missing = || invalid("There is no device to turn.", "Give a `device` too.");
            let device = overrides.device.as_mut().ok_or_else(missing)?;
            if is_landscape != (device.width > device.height) {
                std::mem::swap(&mut device.width, &mut device.height);
            }
        }
        if let Some(place) = self.place()? {
            overrides.place = Some(place);
            overrides.permissions.insert("geolocation".to_owned(), true);
        }
        for (names, is_granted) in [(&self.grant, true), (&self.deny, false)] {
            let settings = names.iter().map(|name| (name.clone(), is_granted));
            overrides.permissions.extend(settings);
        }
        Ok(Overrides {
            time_zone: self.timezone.clone().or(overrides.time_zone),
            locale: self.locale.clone().or(overrides.locale),
            color_scheme: self.color_scheme.clone().or(overrides.color_scheme),
            ..overrides
        })
    }

    fn place(&self) -> Result<Option<Place>, Failure> {
        match (self.latitude, self.longitude, self.accuracy) {
            (None, None, None) => Ok(None),
            (Some(latitude), Some(longitude), accuracy) => Ok(Some(Place {
                latitude,
                longitude,
                accuracy: accuracy.unwrap_or(10.0),
            })),
            _ => Err(invalid(
                "That is only part of a place.",
                "Give both `latitude` and `longitude`.",
            )),
        }
    }
}

fn lines(overrides: &Overrides) -> Vec<String> {
    let device = overrides.device.map(|device| {
        let (name, width, height) = (device.name, device.width, device.height);
        let touch = device.agent.map_or("", |_| ", touch");
        format!(
            "{name}, {width} by {height} at {}x{touch}",
            device.pixel_ratio
        )
    });
    let place = overrides.place.map(|place| {
        format!(
            "{}, {} within {} m",
            place.latitude, place.longitude, place.accuracy
        )
    });
    let permissions = |wanted: bool| {
        let chosen = overrides.permissions.iter().filter(|one| *one.1 == wanted);
        let names: Vec<&str> = chosen.map(|(name, _)| name.as_str()).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    let all = [
        ("device", device),
        ("place", place),
        ("timezone", overrides.time_zone.clone()),
        ("locale", overrides.locale.clone()),
        ("colorScheme", overrides.color_scheme.clone()),
        ("granted", permissions(true)),
        ("denied", permissions(false)),
    ];
    let line = |(name, value): (&str, Option<String>)| Some(format!("{name}: {}", value?));
    let lines: Vec<String> = all.into_iter().filter_map(line).collect();
    match lines.is_empty() {
        true => vec!["Nothing is emulated.".to_owned()],
        false => lines,
    }
}
